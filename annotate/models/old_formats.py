"""Stored classes that are no longer written, and how their arrays become those of today's."""

from typing import Any

Arrays = dict[str, Any]


def upgraded(arrays: Arrays) -> Arrays:
    """The arrays of any other class are returned as they are."""
    terms: Arrays
    match arrays["kind"]:
        case "GaussianProcess":
            terms = {".terms": 0}
        case "EncoderProcess":
            terms = _one_term(arrays, "Bumps") | {
                ".terms.0.signal:kind": "Encoding",
                ".terms.0.signal.encoder": arrays[".encoder"],
                ".terms.0.signal.probe": arrays[".probe"],
                ".terms.0.effect.centres": arrays[".encoded.centres"],
                ".terms.0.effect.heights": arrays[".encoded.heights"],
                ".terms.0.effect.width": arrays[".encoded.width"],
            }
        case "DetectorProcess":
            terms = _one_term(arrays, "Slope") | {
                ".terms.0.signal:apart": 0,
                ".terms.0.effect.weights": arrays[".slope"],
            }
        case "Screens":
            return _whole_tallies(arrays) | arrays | _without_padding(arrays)
        case _:
            return arrays
    return arrays | terms | {"kind": "SignalProcess", ".second_opinions": 0}


def _whole_tallies(arrays: Arrays) -> Arrays:
    """Those of a saved model of format 1 or 2 have what only one essay used, too."""
    return {f"{path.removesuffix('.times')}.fewest": 1 for path in arrays if path.endswith(".times")}


def _without_padding(arrays: Arrays) -> Arrays:
    """The screens of a saved model of format 1 do not look for it."""
    screens = [path.removesuffix(".short_below") for path in arrays if path.endswith(".short_below")]
    return {f"{screen}.padding:none": True for screen in screens if f"{screen}.padding.limits" not in arrays}


def _one_term(arrays: Arrays, effect: str) -> Arrays:
    return {
        ".terms": 1,
        ".terms.0.effect:kind": effect,
        ".terms.0.scaler.mean": arrays[".scaler.mean"],
        ".terms.0.scaler.spread": arrays[".scaler.spread"],
    }
