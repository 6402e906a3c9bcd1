# One rule for each job of the questions in scripts/crossward/questions/. A question's settings are
# the keywords of its `run`.

from crossward.catalogue import QUESTIONS

for job in dict.fromkeys(question.job for question in QUESTIONS):
    tasks = plan.jobs.get(job, {})

    rule:
        name:
            job
        input:
            lambda w, tasks=tasks: plan.stored(tasks[w.task].inputs()),
        output:
            f"{PRIVATE}/{store.ANSWER}".replace("{job}", job),
            f"{PRIVATE}/{store.KEPT}".replace("{job}", job),
        log:
            f"{LOGS}/{job}/{{task}}.log",
        benchmark:
            f"{TIMES}/{job}/{{task}}.tsv"
        conda:
            ENV
        threads: 1
        resources:
            **needs(per_mb=10),
        params:
            settings=reads(
                task=lambda w, tasks=tasks: tasks[w.task],
                settings=lambda w, tasks=tasks: tasks[w.task].settings(audit),
            ),
            code=code("ask", [own.run.__module__ for own in QUESTIONS if own.job == job]),
        script:
            "../../scripts/ask.py"
