# The Challenge's 34 channels. Fields: see `Channel` in docs/config.md.
HR: {label: Heart rate, unit: "/min", possible: [10, 300], step: 1, panel: vitals}
O2Sat: {label: Pulse oximetry, unit: "%", possible: [20, 100], step: 1, panel: vitals}
Temp: {label: Temperature, unit: "C", possible: [20, 45], step: 0.1, panel: vitals}
SBP: {label: Systolic pressure, unit: "mmHg", possible: [20, 300], step: 1, panel: vitals}
MAP: {label: Mean arterial pressure, unit: "mmHg", possible: [10, 300], step: 1, panel: vitals}
DBP: {label: Diastolic pressure, unit: "mmHg", possible: [5, 300], step: 1, panel: vitals}
Resp: {label: Respiratory rate, unit: "/min", possible: [1, 100], step: 1, panel: vitals}
EtCO2: {label: End-tidal CO2, unit: "mmHg", possible: [2, 150], step: 1, panel: ventilation}
BaseExcess: {label: Base excess, unit: "mmol/L", possible: [-50, 50], step: 1, panel: blood_gas}
HCO3: {label: Bicarbonate, unit: "mmol/L", possible: [1, 70], step: 1, panel: chemistry}
FiO2: {label: Inspired oxygen, unit: "fraction", possible: [0.2, 1], step: 0.05, panel: ventilation}
pH: {label: pH, unit: "", possible: [6.3, 8], step: 0.01, panel: blood_gas}
PaCO2: {label: Arterial CO2, unit: "mmHg", possible: [5, 200], step: 1, panel: blood_gas}
SaO2: {label: Arterial oxygen saturation, unit: "%", possible: [10, 100], step: 1, panel: blood_gas}
AST: {label: AST, unit: "IU/L", possible: [1, 30000], step: 1, panel: liver}
BUN: {label: Urea nitrogen, unit: "mg/dL", possible: [0.5, 300], step: 1, panel: chemistry}
Alkalinephos: {label: Alkaline phosphatase, unit: "IU/L", possible: [1, 5000], step: 1, panel: liver}
Calcium: {label: Calcium, unit: "mg/dL", possible: [3, 30], step: 0.1, panel: chemistry}
Chloride: {label: Chloride, unit: "mmol/L", possible: [50, 160], step: 1, panel: chemistry}
Creatinine: {label: Creatinine, unit: "mg/dL", possible: [0.05, 50], step: 0.1, panel: chemistry}
Bilirubin_direct: {label: Direct bilirubin, unit: "mg/dL", possible: [0, 60], step: 0.1, panel: liver}
Glucose: {label: Glucose, unit: "mg/dL", possible: [10, 2000], step: 1, panel: chemistry}
Lactate: {label: Lactate, unit: "mmol/L", possible: [0.1, 40], step: 0.1, panel: blood_gas}
Magnesium: {label: Magnesium, unit: "mg/dL", possible: [0.1, 15], step: 0.1, panel: chemistry}
Phosphate: {label: Phosphate, unit: "mg/dL", possible: [0.1, 25], step: 0.1, panel: chemistry}
Potassium: {label: Potassium, unit: "mmol/L", possible: [1, 15], step: 0.1, panel: chemistry}
Bilirubin_total: {label: Total bilirubin, unit: "mg/dL", possible: [0, 80], step: 0.1, panel: liver}
TroponinI: {label: Troponin I, unit: "ng/mL", possible: [0, 1000], step: 0.01, panel: cardiac}
Hct: {label: Haematocrit, unit: "%", possible: [5, 80], step: 0.1, panel: blood_count}
Hgb: {label: Haemoglobin, unit: "g/dL", possible: [1, 30], step: 0.1, panel: blood_count}
PTT: {label: Partial thromboplastin time, unit: "s", possible: [5, 300], step: 0.1, panel: coagulation}
WBC: {label: White cells, unit: "10^3/uL", possible: [0, 500], step: 0.1, panel: blood_count}
Fibrinogen: {label: Fibrinogen, unit: "mg/dL", possible: [10, 2000], step: 1, panel: coagulation}
Platelets: {label: Platelets, unit: "10^3/uL", possible: [0, 3000], step: 1, panel: blood_count}
