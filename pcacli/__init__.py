"""Principal component analysis for tables and images. Start with `fit` or `load`."""

from typing import TYPE_CHECKING, Any

from pcacli.errors import PcaError, PcaWarning, UsageError

if TYPE_CHECKING:
    from pcacli.library.api import PCA, fit, load

__version__ = "0.1.0"
__all__ = ["PCA", "PcaError", "PcaWarning", "UsageError", "fit", "load"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `import pcacli` and `pcacli --help` do not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'pcacli' has no attribute {name!r}")
    from pcacli.library import api as library

    return getattr(library, name)
