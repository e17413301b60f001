"""The recordings of the families of forms, which the program record_forms makes."""

from pathlib import Path

from tests.recordings.recording import Recording
from tests.support.harness import BUILD


def recording_of(forms: Path) -> Recording:
    return Recording(
        forms.parent.with_name("recordings") / forms.name,
        lambda: forms.read_text().split(),
        lambda recorder: recorder.run([BUILD / "bin" / "record_forms", forms.stem]),
    )


FORMS = Path(__file__).resolve().with_name("forms")
RECORDINGS = [recording_of(forms) for forms in sorted(FORMS.glob("*.txt"))]
