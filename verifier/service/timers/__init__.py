"""User-level schedules kept by the operating system, one module a scheduler.

Each module has `render(job) -> str`, `install(job) -> str`, which says where the job went, and
`uninstall(name) -> list[str]`, which removes one of our jobs, or all for None, and names them.
"""
