"""Principal component analysis for tables and images. Start with `fit` or `load`."""

from typing import TYPE_CHECKING, Any

from pcacli.errors import PcaError, PcaWarning, UsageError
from pcacli.version import VERSION

if TYPE_CHECKING:
    from pcacli.library.api import PCA, fit, load

__version__ = VERSION
__all__ = ["PCA", "PcaError", "PcaWarning", "UsageError", "fit", "load"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `import pcacli` and `pcacli --help` do not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'pcacli' has no attribute {name!r}")
    from pcacli.library import api

    return getattr(api, name)
