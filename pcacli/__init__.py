"""Principal component analysis for tables and images. Start with `fit` or `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pcacli.errors import PcaError, PcaWarning, UsageError
from pcacli.version import VERSION

if TYPE_CHECKING:
    from pcacli.gate.verdict import Finding, Verdict
    from pcacli.library.api import PCA, fit, load

__version__ = VERSION
__all__ = ["PCA", "Finding", "PcaError", "PcaWarning", "UsageError", "Verdict", "fit", "load"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `import pcacli` and `pcacli --help` do not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'pcacli' has no attribute {name!r}")
    home = "gate.verdict" if name in ("Finding", "Verdict") else "library.api"
    return getattr(import_module(f"pcacli.{home}"), name)
