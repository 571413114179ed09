"""What `import voicebooth` offers."""

from voicebooth.core.errors import VoiceboothError
from voicebooth.notebook.functions import batch, evaluate, report, say
from voicebooth.notebook.results import EvaluationResult, ListeningResult, Speech
from voicebooth.studio.batch import BatchResult
