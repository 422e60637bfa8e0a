"""Where each agent keeps its notes. The hook imports this: keep it light."""
