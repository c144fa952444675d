"""An attribute that is worked out when it is first read."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy:
        """`cached_property` without the lock of Python 3.11, which costs more than most attributes here."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, owner: Any, _: Any = None) -> Any:
            return self if owner is None else owner.__dict__.setdefault(self._name, self._compute(owner))


__all__ = ["lazy"]
