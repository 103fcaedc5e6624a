"""The templates: each is one invented practice's stationery, filled in for a visit."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from ocrbench.documents import Labels
from ocrbench.pages import Page
from ocrbench.synth.canvas import TONER, Canvas, Colour, Type
from ocrbench.synth.forms import Form
from ocrbench.synth.handwriting import Hand
from ocrbench.synth.visits import Visit
from ocrbench.synth.vocabulary import LAB_TESTS, LONG_TERM_DRUGS, SERVICES

LETTER, A4, A5, A5_WIDE = (215.9, 279.4), (210, 297), (148, 210), (210, 148)
SANS, SERIF, MONO = Type("Arimo", 11), Type("PT Serif", 11.5), Type("DM Mono", 10)
NAVY, TEAL, WINE = (26, 52, 104), (14, 92, 96), (112, 28, 48)


@dataclass(frozen=True)
class Layout:
    name: str
    fill: Callable[[Form, Visit], None]
    size_mm: tuple[float, float]
    body: Type
    accent: Colour
    margin_mm: float
    leading_mm: float

    def render(self, visit: Visit, dpi: int, handwritten: bool, chance: Random) -> tuple[Page, str, Labels]:
        """The page, its truth and its labels. `chance` shapes the picture only, never the text."""
        canvas = Canvas(self.size_mm, dpi, Hand(chance.getrandbits(64)) if handwritten else None)
        canvas.handle(chance)
        form = Form(canvas, self.body, self.accent, self.margin_mm, self.leading_mm)
        self.fill(form, visit)
        truth, labels = form.finish()
        return canvas.page(), truth, labels


def _identify(form: Form, visit: Visit, date_key: str = "Date") -> None:
    form.fields(("Patient", visit.patient), ("MRN", visit.mrn))
    form.fields(("DOB", visit.born), (date_key, visit.day()))


def _referral(form: Form, visit: Visit) -> None:
    form.title("Larkmoor Clinic Referral Fax", 17)
    form.rule(0.8)
    form.fields(("To", visit.illness.specialty), ("Phone", visit.phone))
    form.choice("Priority", ("Routine", "Urgent"), visit.random.choice(("Routine", "Urgent")))
    with form.framed():
        _identify(form, visit)
    form.heading("Reason for referral")
    form.paragraph(f"{visit.history()} Taking {visit.order}.")


def _discharge(form: Form, visit: Visit) -> None:
    form.title("Tarnwick General Hospital", 18, "centre")
    form.text("DISCHARGE SUMMARY", align="centre")
    form.rule()
    _identify(form, visit, "Discharged")
    form.fields(("Diagnosis", visit.illness.diagnosis), ("ICD-10", visit.illness.icd10))
    form.fields(("Allergies", visit.allergy), ("Phone", visit.phone))
    form.heading("Hospital course", band=True)
    form.paragraph(f"{visit.history()} {visit.examination()} {visit.bloods()}")
    form.paragraph(f"{visit.illness.study} was done on {visit.day(-2)}. {visit.finding()}")
    form.heading("Medicines to take at home", band=True)
    for number, order in enumerate((visit.order, *visit.other_orders(2)), 1):
        form.paragraph(f"{number}. {order.capitalize()}")
    form.heading("Follow-up", band=True)
    form.paragraph(
        f"{visit.follow_up()} Return at once for {visit.denied[0]}, or if {visit.reported[0]} worsens."
    )
    form.gap()
    form.fields(("Attending", visit.doctor), ("Service", visit.illness.specialty))


def _intake(form: Form, visit: Visit) -> None:
    pick = visit.random.choice
    form.banner("NEW PATIENT INTAKE")
    form.text("Pellam Creek Health Center", align="centre")
    form.heading("About you", band=True)
    form.fields(("Name", visit.patient), ("Date of birth", visit.born))
    form.fields(("Phone", visit.phone), ("Member ID", f"PC{visit.digits(8)}"))
    form.fields(
        ("Height", f"{visit.random.randint(152, 191)} cm"),
        ("Weight", f"{visit.random.uniform(52, 108):.1f} kg"),
    )
    for key, options in ("Tobacco", ("Never", "Former", "Current")), ("Interpreter needed", ("Yes", "No")):
        form.choice(key, options, pick(options))
    form.heading("Mark all that you have had this month", band=True)
    asked = (
        *("fever", "cough", "headache", "nausea", "chest pain", "fatigue"),
        *("back pain", "itching", "insomnia", "weight loss", "heartburn", "joint pain"),
    )
    form.checklist(asked, [*visit.reported, pick(asked)], columns=3)
    form.heading("Your health", band=True)
    form.fields(("Main concern", " and ".join(visit.reported)))
    form.fields(("Medicines", visit.order))
    form.fields(("Allergies", visit.allergy))
    form.heading("Office use only", band=True)
    form.fields(("MRN", visit.mrn), ("Date", visit.day()))


def _imaging(form: Form, visit: Visit) -> None:
    form.title("Ostrander Bay Imaging", 18, "right")
    form.text("Results line (541) 555-0177", 9.5, "right")
    with form.framed():
        _identify(form, visit, "Exam date")
        form.fields(("Exam", visit.illness.study), ("Accession", f"OB-{visit.digits(6)}"))
        form.fields(("Requested by", visit.illness.specialty), ("ICD-10", visit.illness.icd10))
    earlier = f"The same study of {visit.day(-visit.random.randint(90, 800))}."
    for heading, text in (
        ("HISTORY", f"{visit.history()} Taking {visit.order}."),
        ("COMPARISON", visit.random.choice((earlier, earlier, "No earlier study is on file."))),
        ("FINDINGS", f"The images are of {visit.random.choice(('good', 'fair'))} quality. {visit.finding()}"),
        (
            "IMPRESSION",
            f"To be read with the history of {visit.illness.diagnosis.lower()}. {visit.follow_up()}",
        ),
    ):
        form.heading(heading)
        form.paragraph(text)
    form.gap()
    form.rule()
    form.fields(("Read by", visit.doctor), ("Signed", visit.day(1)))


def _prescription(form: Form, visit: Visit) -> None:
    drug = visit.illness.drug
    form.title("Hazelgarth Medical Group", 16, "centre")
    form.text("Tel (802) 555-0119", 10, "centre")
    form.rule(0.6)
    form.fields(("Patient", visit.patient))
    form.fields(("DOB", visit.born), ("MRN", visit.mrn))
    form.gap(10)
    form.title("Rx", 26)
    form.fields(("Drug", f"{drug.name.capitalize()} {visit.dose}"))
    form.fields(("Directions", f"1 by mouth {drug.schedule}"))
    form.fields(("Symptoms", f"{visit.reported[0]}, no {visit.denied[0]}"))
    form.fields(("Quantity", str(visit.random.choice((14, 28, 30)))), ("Date", visit.day()))
    form.gap(10)
    form.fields(("Prescriber", visit.doctor))


def _progress(form: Form, visit: Visit) -> None:
    form.title("Progress Note", 16)
    form.fields(("Patient", visit.patient), ("MRN", visit.mrn))
    form.rule(0.6)
    with form.sidebar(48):
        form.heading("Visit")
        form.fields(("Date", visit.day()))
        form.fields(("BP", visit.pressure()))
        form.fields(("Pulse", visit.pulse()))
        form.fields(("Temp", f"{visit.temperature()} C"))
    form.heading("Subjective")
    form.paragraph(visit.history())
    form.heading("Assessment and plan")
    form.paragraph(f"{visit.illness.diagnosis}. Start {visit.order}. {visit.follow_up()}")
    form.fields(("Seen by", visit.doctor))


def _lab_panel(form: Form, visit: Visit) -> None:
    form.title("Corvane Clinical Laboratory", 15)
    form.rule(0.6)
    _identify(form, visit, "Collected")
    rows = []
    for name, unit, low, high, places in sorted(visit.random.sample(LAB_TESTS, 4), key=LAB_TESTS.index):
        result = round(visit.random.uniform(low - 0.3 * (high - low), high + 0.3 * (high - low)), places)
        flag = "Low" if result < low else "High" if result > high else ""
        rows.append((name, f"{result:.{places}f} {unit}", flag, f"{low:.{places}f}-{high:.{places}f}"))
    ldl = visit.random.randint(62, 171)
    rows.append(("LDL", f"{ldl} mg/dL", "High" if ldl >= 100 else "", "<100"))
    form.table((3, 3.5, 1.6, 2.4), ("Test", "Result", "Flag", "Range"), rows, "stripes")
    form.fields(("Indication", visit.reported[0]))


def _medications(form: Form, visit: Visit) -> None:
    form.banner("Medication List")
    _identify(form, visit, "Reviewed")
    rows = [
        (drug.name.capitalize(), visit.dose_of(drug), drug.schedule, visit.day(-visit.random.randint(9, 900)))
        for drug in (visit.illness.drug, *visit.random.sample(LONG_TERM_DRUGS, 3))
    ]
    form.table((3, 2, 3, 2.4), ("Medicine", "Dose", "When", "Started"), rows, "grid")
    form.paragraph(f"Reports {visit.reported[0]}. No {visit.denied[0]}.")


def _vitals(form: Form, visit: Visit) -> None:
    form.title("Ward 4 Observation Chart", 15)
    _identify(form, visit)
    rows = [
        (f"{hour:02}:00", visit.pressure(), visit.pulse(), visit.temperature()) for hour in range(8, 21, 4)
    ]
    form.table((2, 2.4, 2, 2), ("Time", "BP", "Pulse", "Temp C"), rows, "grid")
    form.fields(("Notes", f"{visit.reported[0].capitalize()} overnight, no {visit.denied[0]}"))


def _statement(form: Form, visit: Visit) -> None:
    form.title("STATEMENT", 22, "right")
    form.title("Wrenfield Physicians", 13)
    form.text("Billing office (316) 555-0163")
    with form.framed():
        form.fields(("Patient", visit.patient), ("Account", f"{visit.digits(4)}-{visit.digits(4)}"))
        form.fields(("Issued", visit.day()), ("Due by", visit.day(45)))
    rows, due = [], 0
    for days in sorted(visit.random.sample(range(-80, -5), 9)):
        service, least, most = visit.random.choice(SERVICES)
        charge = visit.random.randint(least, most) * 100
        paid = charge * visit.random.randint(50, 90) // 100
        due += charge - paid
        rows.append(
            (visit.day(days), service, *(f"{cents / 100:.2f}" for cents in (charge, -paid, charge - paid)))
        )
    form.table((2.6, 4, 2, 2, 2), ("Date", "Service", "Charge", "Insurer", "You owe"), rows, "open")
    form.fields(("Balance", f"${due / 100:.2f}"))
    form.choice("Paying by", ("Card", "Check", "Plan"), visit.random.choice(("Card", "Check", "Plan")))
    form.gap()
    form.text("Please give your account number with every payment.", 10)


# Half sheets come first: a small set holds only those, and is quick to read.
PROSE = (
    Layout("referral", _referral, A5_WIDE, SANS, TONER, 16, 10),
    Layout("prescription", _prescription, A5, SERIF, NAVY, 15, 11.5),
    Layout("intake", _intake, LETTER, SANS, TEAL, 22, 10),
    Layout("discharge", _discharge, LETTER, SERIF, NAVY, 22, 8),
    Layout("imaging", _imaging, A4, MONO, TONER, 22, 9),
    Layout("progress", _progress, A5_WIDE, SANS, WINE, 15, 9),
)
TABLES = (
    Layout("lab-panel", _lab_panel, A5_WIDE, MONO, TONER, 15, 9),
    Layout("medications", _medications, A5_WIDE, SANS, TEAL, 15, 9),
    Layout("statement", _statement, LETTER, SERIF, NAVY, 22, 9.5),
    Layout("vitals", _vitals, A5_WIDE, SANS, TONER, 15, 10),
)
