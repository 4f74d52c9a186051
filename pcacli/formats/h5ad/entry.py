"""The entry of .h5ad in the list. Other HDF5 files are not read."""

from importlib.util import find_spec
from typing import Any

from pcacli.errors import PcaError
from pcacli.formats.format import Format
from pcacli.system.inputs import Input


class _H5ad(Format):
    def recognises(self, input: Input) -> bool:
        if not super().recognises(input):
            return False
        return ".h5ad" in input.name.lower() or not find_spec("h5py") or self._module().is_anndata(input)

    def _module(self) -> Any:
        if not find_spec("h5py"):
            hint = "install pcacli with its h5ad extra: pip install '.[h5ad]'"
            raise PcaError("this is an HDF5 file, and reading .h5ad needs h5py", hint)
        from pcacli.formats.h5ad import reader

        return reader


H5AD = _H5ad("h5ad", ".h5ad", magic=rb"\x89HDF\r\n")
