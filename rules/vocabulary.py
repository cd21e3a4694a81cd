"""Word lists with which the audit interprets the names of variables and functions."""

GENERIC = """
    a active add all an and api apply as at base by can change check class clear component config
    context controller core count create current data default dict directive do entry event flag
    for from get handle handler has helper id impl in index info init instance internal is item
    key last list local main make manager map mixin model module my n name new next no num number
    object of on option own per prev previous provider record reducer ref remove reset result run
    self service set signal src state store subject system table the this to total type update use
    used util value with
"""
"""Words too common to distinguish one subsystem from another."""

SINKS = """
    buffer chunk echo error html label line log message msg notice out output part print reply
    report response result status text title toast trace transcript warning
"""
"""Names of values that a program collects only to display them."""

COSMETIC = """
    hover hovered pressed tooltip
"""
"""State of this name only changes how something looks."""

PRESENTATION = """
    aria badge caption class css describe display draw format glyph icon indicator label print
    render show style summary symbol text title
"""
"""A function with one of these in its name shows state, and does not compute it."""

TRANSITIONS = """
    advance apply clamp cycle flip move next prev previous reduce reducer step toggle transition
    update with
"""
"""A function with one of these in its name computes a next value."""

ROLES = """
    app component components create demo demos directive example examples index ng ngx pages pipe
    provider service src stories story test use
"""
"""Words that say what kind of thing a definition or a file is, and not what it is about."""
