# The Challenge's 34 channels. Fields: see `Channel` in docs/config.md.
HR: {label: Heart rate, unit: "/min", possible: [10, 300], step: 1, panel: vitals}
O2Sat: {label: Pulse oximetry, unit: "%", possible: [20, 100], step: 1, panel: vitals,
  converts: {fraction: 100}}
Temp: {label: Temperature, unit: "C", possible: [20, 45], step: 0.1, panel: vitals,
  converts: {F: [-32, 0.5555555555555556]}}
SBP: {label: Systolic pressure, unit: "mmHg", possible: [20, 300], step: 1, panel: vitals}
MAP: {label: Mean arterial pressure, unit: "mmHg", possible: [10, 300], step: 1, panel: vitals}
DBP: {label: Diastolic pressure, unit: "mmHg", possible: [5, 300], step: 1, panel: vitals}
Resp: {label: Respiratory rate, unit: "/min", possible: [1, 100], step: 1, panel: vitals}
EtCO2: {label: End-tidal CO2, unit: "mmHg", possible: [2, 150], step: 1, panel: ventilation,
  converts: {kPa: 7.50062}}
BaseExcess: {label: Base excess, unit: "mmol/L", possible: [-50, 50], step: 1, panel: blood_gas,
  converts: {mEq/L: 1}}
HCO3: {label: Bicarbonate, unit: "mmol/L", possible: [1, 70], step: 1, panel: chemistry,
  converts: {mEq/L: 1}}
FiO2: {label: Inspired oxygen, unit: "fraction", possible: [0.2, 1], step: 0.05, panel: ventilation,
  converts: {"%": 0.01}}
pH: {label: pH, unit: "", possible: [6.3, 8], step: 0.01, panel: blood_gas}
PaCO2: {label: Arterial CO2, unit: "mmHg", possible: [5, 200], step: 1, panel: blood_gas,
  converts: {kPa: 7.50062}}
SaO2: {label: Arterial oxygen saturation, unit: "%", possible: [10, 100], step: 1, panel: blood_gas,
  converts: {fraction: 100}}
AST: {label: AST, unit: "IU/L", possible: [1, 30000], step: 1, panel: liver,
  converts: {U/L: 1}}
BUN: {label: Urea nitrogen, unit: "mg/dL", possible: [0.5, 300], step: 1, panel: chemistry,
  converts: {mmol/L: 2.801}}
Alkalinephos: {label: Alkaline phosphatase, unit: "IU/L", possible: [1, 5000], step: 1, panel: liver,
  converts: {U/L: 1}}
Calcium: {label: Calcium, unit: "mg/dL", possible: [3, 30], step: 0.1, panel: chemistry,
  converts: {mmol/L: 4.008}}
Chloride: {label: Chloride, unit: "mmol/L", possible: [50, 160], step: 1, panel: chemistry,
  converts: {mEq/L: 1}}
Creatinine: {label: Creatinine, unit: "mg/dL", possible: [0.05, 50], step: 0.1, panel: chemistry,
  converts: {umol/L: 0.011312}}
Bilirubin_direct: {label: Direct bilirubin, unit: "mg/dL", possible: [0, 60], step: 0.1, panel: liver,
  converts: {umol/L: 0.058467}}
Glucose: {label: Glucose, unit: "mg/dL", possible: [10, 2000], step: 1, panel: chemistry,
  converts: {mmol/L: 18.016}}
Lactate: {label: Lactate, unit: "mmol/L", possible: [0.1, 40], step: 0.1, panel: blood_gas,
  converts: {mg/dL: 0.111}}
Magnesium: {label: Magnesium, unit: "mg/dL", possible: [0.1, 15], step: 0.1, panel: chemistry,
  converts: {mmol/L: 2.431, mEq/L: 1.215}}
Phosphate: {label: Phosphate, unit: "mg/dL", possible: [0.1, 25], step: 0.1, panel: chemistry,
  converts: {mmol/L: 3.097}}
Potassium: {label: Potassium, unit: "mmol/L", possible: [1, 15], step: 0.1, panel: chemistry,
  converts: {mEq/L: 1}}
Bilirubin_total: {label: Total bilirubin, unit: "mg/dL", possible: [0, 80], step: 0.1, panel: liver,
  converts: {umol/L: 0.058467}}
TroponinI: {label: Troponin I, unit: "ng/mL", possible: [0, 1000], step: 0.01, panel: cardiac,
  converts: {ng/L: 0.001, ug/L: 1}}
Hct: {label: Haematocrit, unit: "%", possible: [5, 80], step: 0.1, panel: blood_count,
  converts: {fraction: 100, L/L: 100}}
Hgb: {label: Haemoglobin, unit: "g/dL", possible: [1, 30], step: 0.1, panel: blood_count,
  converts: {g/L: 0.1, mmol/L: 1.611}}
PTT: {label: Partial thromboplastin time, unit: "s", possible: [5, 300], step: 0.1, panel: coagulation}
WBC: {label: White cells, unit: "10^3/uL", possible: [0, 500], step: 0.1, panel: blood_count,
  converts: {10^9/L: 1}}
Fibrinogen: {label: Fibrinogen, unit: "mg/dL", possible: [10, 2000], step: 1, panel: coagulation,
  converts: {g/L: 100}}
Platelets: {label: Platelets, unit: "10^3/uL", possible: [0, 3000], step: 1, panel: blood_count,
  converts: {10^9/L: 1}}
