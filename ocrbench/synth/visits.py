"""An invented patient's visit: the facts that one page tells."""

from datetime import date, timedelta
from random import Random

from ocrbench.synth.vocabulary import ALLERGIES, FAMILY_NAMES, GIVEN_NAMES, ILLNESSES, LONG_TERM_DRUGS, Drug


class Visit:
    def __init__(self, random: Random) -> None:
        self.random = random
        self._day = date(2024, 1, 1) + timedelta(random.randrange(700))
        self.age = random.randint(24, 88)
        self.born = self.day(-round(365.25 * self.age) - random.randint(5, 355))
        patient, doctor = random.sample(FAMILY_NAMES, 2)
        self.patient = f"{random.choice(GIVEN_NAMES)} {patient}"
        self.doctor = f"{random.choice(GIVEN_NAMES)[0]}. {doctor}, MD"
        self.mrn = self.digits(7)
        # 555-0100 to 555-0199 are kept for fiction.
        self.phone = f"({random.choice((207, 316, 406, 541, 608, 802))}) 555-01{self.digits(2)}"
        self.allergy = random.choice(ALLERGIES)
        self.illness = random.choice(ILLNESSES)
        symptoms = random.sample(self.illness.symptoms, 4)
        self.reported, self.denied = symptoms[:2], symptoms[2:]
        self.dose = self.dose_of(self.illness.drug)
        self.order = f"{self.illness.drug.name} {self.dose} {self.illness.drug.schedule}"

    def day(self, later: int = 0) -> str:
        return f"{self._day + timedelta(later):%m/%d/%Y}"

    def digits(self, count: int) -> str:
        return "".join(self.random.choices("0123456789", k=count))

    def dose_of(self, drug: Drug) -> str:
        return self.random.choice(drug.doses)

    def pressure(self) -> str:
        return f"{self.random.randint(104, 168)}/{self.random.randint(58, 96)}"

    def pulse(self) -> str:
        return str(self.random.randint(56, 112))

    def temperature(self) -> str:
        warm = "fever" in self.reported
        return f"{self.random.uniform(38.0, 39.3) if warm else self.random.uniform(36.2, 37.4):.1f}"

    def history(self) -> str:
        """Two symptoms that the patient has, and two denied."""
        span = f"{self.random.randint(2, 9)} {self.random.choice(('days', 'weeks'))}"
        has, lacks = " and ".join(self.reported), " or ".join(self.denied)
        return self.random.choice(
            (
                f"Age {self.age}, with {span} of {has}. Denies {lacks}.",
                f"Reports {has} for the past {span}. No {lacks}.",
                f"Came in after {span} of {has}, without {lacks}.",
            )
        )

    def examination(self) -> str:
        return (
            f"BP {self.pressure()}, pulse {self.pulse()}, temperature {self.temperature()} C, "
            f"SpO2 {self.random.randint(91, 99)}% on room air."
        )

    def bloods(self) -> str:
        creatinine, potassium = self.random.uniform(0.6, 1.9), self.random.uniform(3.3, 5.3)
        return f"Creatinine {creatinine:.2f} mg/dL, potassium {potassium:.1f} mmol/L, troponin <0.04 ng/mL."

    def finding(self) -> str:
        return self.illness.finding.format(f"{self.random.uniform(3.1, 5.4):.1f}")

    def other_orders(self, count: int) -> list[str]:
        drugs = self.random.sample(LONG_TERM_DRUGS, count)
        return [f"{drug.name} {self.dose_of(drug)} {drug.schedule}" for drug in drugs]

    def follow_up(self) -> str:
        weeks = self.random.randint(2, 8)
        return self.random.choice(
            (f"Review in {weeks} weeks.", f"Repeat labs on {self.day(7 * weeks)}.", "Call if not improving.")
        )
