"""A table as LaTeX. It needs the packages booktabs and longtable."""

from crossward.report.blocks import Table

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # a row's end would read these
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "→": r"$\rightarrow$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)
PROSE = 30  # characters, beyond which a column wraps


def latex(table: Table, footnote: str) -> str:
    columns, numeric = table.columns[table.groups :], table.numeric

    def line(cells: list[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    def alignment(column: str) -> str:
        longest = max(len(str(row.get(column, ""))) for row in table.rows)
        return "r" if column in numeric else "p{4cm}" if longest > PROSE else "l"

    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        rf"\begin{{longtable}}{{{''.join(map(alignment, columns))}}}",
        rf"\caption{{{_escaped(f'{table.title}. {table.caption} {footnote}')}}} \\",
        *(r"\toprule", line(columns), r"\midrule", r"\endfirsthead"),
        *(r"\toprule", line(columns), r"\midrule", r"\endhead"),
    ]
    for headings, rows in table.parts():
        if headings:
            text = _escaped(" · ".join(headings))
            lines.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{\textbf{{{text}}}}} \\")
        lines += (line([str(row.get(column, "")) for column in columns]) for row in rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{longtable}", ""])


def _escaped(text: str) -> str:
    return text.translate(ESCAPES)
