"""Whether calls of a Swift function still compile after it has gained parameters."""

import re


def split(declaration: str) -> tuple[str, list[str], str] | None:
    """What comes before the parameters, the parameters, and what comes after."""
    opening = re.search(r"\b(func \S+?|init\??|subscript)(<[^(]*>)?\(", declaration)
    if not opening:
        return None
    depth, start, parameters = 0, opening.end(), []
    # Strings and arrows are matched only so that the brackets in them do not count.
    for token in re.compile(r'"(\\.|[^"])*"|->|[][()<>{},]').finditer(declaration, start):
        if depth == 0 and token[0] in ",)":
            parameters.append(declaration[start : token.start()].strip())
            start = token.end()
            if token[0] == ")":
                return (
                    declaration[: opening.end()],
                    [each for each in parameters if each],
                    declaration[start:],
                )
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
    return None


def still_takes(recorded: str, found: str) -> bool:
    """Whether `found` differs from `recorded` only by new defaults, and new parameters that have one."""
    before, now = split(recorded), split(found)
    if not before or not now or (before[0], before[2]) != (now[0], now[2]):
        return False
    wanted = before[1]
    for parameter in now[1]:
        if wanted and wanted[0] in (parameter, parameter.partition(" = ")[0]):
            wanted = wanted[1:]
        elif " = " not in parameter:
            return False
    return not wanted
