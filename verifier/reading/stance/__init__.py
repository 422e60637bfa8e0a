"""How a note presents a mention: as current, as history, as an example or a plan."""
