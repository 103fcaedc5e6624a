"""What the invented pages are about."""

from dataclasses import dataclass

# Human Phenotype Ontology codes. Every occurrence of one of these terms on a page is labelled.
SYMPTOMS = {
    "abdominal pain": "HP:0002027",
    "back pain": "HP:0003418",
    "bloating": "HP:0003270",
    "blurred vision": "HP:0000622",
    "chest pain": "HP:0100749",
    "chills": "HP:0025143",
    "confusion": "HP:0001289",
    "constipation": "HP:0002019",
    "cough": "HP:0012735",
    "diarrhea": "HP:0002014",
    "dysphagia": "HP:0002015",
    "dyspnea": "HP:0002094",
    "dysuria": "HP:0100518",
    "edema": "HP:0000969",
    "fatigue": "HP:0012378",
    "fever": "HP:0001945",
    "flank pain": "HP:0030157",
    "headache": "HP:0002315",
    "heartburn": "HP:0002020",
    "hematuria": "HP:0000790",
    "hemoptysis": "HP:0002105",
    "insomnia": "HP:0100785",
    "itching": "HP:0000989",
    "joint pain": "HP:0002829",
    "joint stiffness": "HP:0001387",
    "joint swelling": "HP:0001386",
    "muscle weakness": "HP:0001324",
    "nausea": "HP:0002018",
    "night sweats": "HP:0030166",
    "nocturia": "HP:0000017",
    "orthopnea": "HP:0012764",
    "palpitations": "HP:0001962",
    "paresthesia": "HP:0003401",
    "photophobia": "HP:0000613",
    "polydipsia": "HP:0001959",
    "polyuria": "HP:0000103",
    "seizures": "HP:0001250",
    "shortness of breath": "HP:0002094",
    "skin rash": "HP:0000988",
    "syncope": "HP:0001279",
    "vertigo": "HP:0002321",
    "vomiting": "HP:0002013",
    "weight loss": "HP:0001824",
    "wheezing": "HP:0030828",
}


@dataclass(frozen=True)
class Drug:
    name: str
    doses: tuple[str, ...]
    schedule: str


@dataclass(frozen=True)
class Illness:
    """`finding` is what `study` shows, with `{}` for a size."""

    diagnosis: str
    icd10: str
    specialty: str
    symptoms: tuple[str, ...]
    drug: Drug
    study: str
    finding: str


ILLNESSES = (
    Illness(
        "Pneumonia",
        "J18.9",
        "Pulmonology",
        ("cough", "fever", "chills", "shortness of breath", "hemoptysis", "night sweats"),
        Drug("amoxicillin", ("500 mg", "875 mg"), "twice daily"),
        "CT chest",
        "A {} cm consolidation lies in the right lower lobe. No effusion.",
    ),
    Illness(
        "Atrial fibrillation",
        "I48.91",
        "Cardiology",
        ("palpitations", "fatigue", "chest pain", "dyspnea", "syncope"),
        Drug("warfarin", ("2.5 mg", "5 mg", "7.5 mg"), "every evening"),
        "Echocardiogram",
        "The left atrium measures {} cm. No thrombus is seen.",
    ),
    Illness(
        "Heart failure",
        "I50.9",
        "Cardiology",
        ("orthopnea", "edema", "dyspnea", "fatigue", "nocturia", "wheezing"),
        Drug("furosemide", ("20 mg", "40 mg", "80 mg"), "every morning"),
        "Chest ultrasound",
        "A left pleural effusion is {} cm deep. No loculation.",
    ),
    Illness(
        "Kidney stone",
        "N20.0",
        "Urology",
        ("flank pain", "hematuria", "dysuria", "vomiting", "fever", "back pain"),
        Drug("tamsulosin", ("0.4 mg", "0.8 mg"), "at bedtime"),
        "Renal ultrasound",
        "One stone lies in the left kidney, beside a {} cm simple cyst.",
    ),
    Illness(
        "Migraine",
        "G43.909",
        "Neurology",
        ("headache", "photophobia", "nausea", "vertigo", "seizures", "confusion"),
        Drug("topiramate", ("25 mg", "50 mg"), "at bedtime"),
        "MRI brain",
        "A {} cm arachnoid cyst is unchanged. No bleed or mass effect.",
    ),
    Illness(
        "Type 2 diabetes",
        "E11.9",
        "Endocrinology",
        ("polyuria", "polydipsia", "blurred vision", "weight loss", "paresthesia", "itching"),
        Drug("metformin", ("500 mg", "850 mg", "1000 mg"), "twice daily"),
        "Liver ultrasound",
        "The liver is fatty, with a {} cm cyst. No duct is dilated.",
    ),
    Illness(
        "Hiatal hernia",
        "K44.9",
        "Gastroenterology",
        ("heartburn", "abdominal pain", "bloating", "dysphagia", "diarrhea", "constipation"),
        Drug("omeprazole", ("20 mg", "40 mg"), "before breakfast"),
        "Barium swallow",
        "There is a {} cm sliding hernia. No stricture or ulcer.",
    ),
    Illness(
        "Rheumatoid arthritis",
        "M06.9",
        "Rheumatology",
        ("joint pain", "joint stiffness", "joint swelling", "skin rash", "muscle weakness", "insomnia"),
        Drug("methotrexate", ("7.5 mg", "10 mg", "15 mg"), "once weekly"),
        "MRI left knee",
        "The synovium is thick, with a {} cm popliteal cyst. No erosion.",
    ),
)

LONG_TERM_DRUGS = (
    Drug("amlodipine", ("2.5 mg", "5 mg", "10 mg"), "once daily"),
    Drug("atorvastatin", ("10 mg", "40 mg", "80 mg"), "at bedtime"),
    Drug("gabapentin", ("100 mg", "300 mg"), "every 8 hours"),
    Drug("levothyroxine", ("50 mcg", "88 mcg", "125 mcg"), "every morning"),
    Drug("lisinopril", ("5 mg", "10 mg", "20 mg"), "once daily"),
    Drug("lorazepam", ("0.5 mg", "1 mg"), "as needed"),
    Drug("metoprolol", ("12.5 mg", "25 mg", "50 mg"), "twice daily"),
    Drug("sertraline", ("50 mg", "100 mg"), "once daily"),
)

# Name, unit, reference range and decimal places.
LAB_TESTS = (
    ("Sodium", "mmol/L", 135, 145, 0),
    ("Potassium", "mmol/L", 3.5, 5.1, 1),
    ("Chloride", "mmol/L", 98, 107, 0),
    ("Creatinine", "mg/dL", 0.6, 1.3, 2),
    ("Glucose", "mg/dL", 70, 99, 0),
    ("Calcium", "mg/dL", 8.6, 10.2, 1),
    ("Hemoglobin", "g/dL", 12, 16.5, 1),
    ("Albumin", "g/dL", 3.5, 5, 1),
    ("Platelets", "K/uL", 150, 400, 0),
)

# Name, and the least and most that it costs in dollars.
SERVICES = (
    ("Office visit", 110, 260),
    ("Blood draw", 12, 35),
    ("Metabolic panel", 40, 95),
    ("Blood count", 25, 60),
    ("Urinalysis", 15, 45),
    ("ECG, 12 leads", 55, 140),
    ("Injection", 30, 85),
)

ALLERGIES = ("None known", "None known", "Codeine", "Latex", "Peanuts", "Iodine contrast")
GIVEN_NAMES = (
    *("Adaeze", "Anselm", "Beatrix", "Calum", "Dagny", "Efrain", "Farida", "Gideon", "Halima", "Ingrid"),
    *("Joaquin", "Keiko", "Leland", "Marisol", "Nikhil", "Odette", "Perrin", "Quyen", "Rosalind", "Soren"),
    *("Tobias", "Ulla", "Vikram", "Wanda", "Ximena", "Yusuf", "Zelda"),
)
FAMILY_NAMES = (
    *("Abernook", "Baltrusch", "Castellane", "Dunmarrow", "Eskildson", "Farrowby", "Galvarro", "Hollenby"),
    *("Ishiwara", "Jandreau", "Kowalenko", "Lindqvale", "McElvane", "Nakashiro", "O'Dunley", "Pellerano"),
    *("Quillfeldt", "Rasmundt", "Szabolin", "Thackwell", "Umberger", "Vantreight", "Wexcombe", "Yarbrook"),
)
