"""What a file's path says about its content, and so about what its words prove."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache

from verifier.lazy_regex import lazy


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CODE_EXTENSIONS = _words(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts go rs java c h cc cpp cxx hpp hh hxx cs rb rake php "
    "kt kts swift sh bash zsh fish ps1 psm1 bat cmd vue svelte astro dart scala ex exs erl hs ml "
    "lua pl pm r jl zig nim m mm groovy gradle clj cljs el gd sol sql prisma proto graphql gql tf "
    "hcl nix cmake mk just fs vb cu glsl wgsl css scss sass less html htm erb haml slim jinja j2 "
    "hbs ejs twig liquid razor cshtml templ heex bats vim tcl v sv vhd cue rego bzl"
)
CONFIG_EXTENSIONS = _words(
    "yaml yml toml json jsonc json5 ini cfg conf properties env xml plist ron csproj fsproj props "
    "targets xcconfig pbxproj tfvars service timer mod gemspec xsd xaml tscn tres pro entitlements"
)
PROSE_EXTENSIONS = _words("md mdx mdc markdown rst txt adoc org tex log patch diff ipynb po")
ASSET_EXTENSIONS = _words(
    "png jpg jpeg gif svg ico webp avif bmp pdf csv tsv jsonl ndjson parquet lock sum snap map zip "
    "gz tgz tar jar war whl db sqlite sqlite3 wasm woff woff2 ttf otf mp3 mp4 wav ogg webm mov bin "
    "exe dll so dylib pem crt xlsx xls docx pptx pkl npy npz onnx pt glb stl sln xcodeproj apk "
    "storyboard xib drawio mmd puml http bak pyc class o a"
)
_TEMPLATE_SUFFIXES = _words("example sample template dist tmpl tpl in")
EXTENSIONS = (
    CODE_EXTENSIONS | CONFIG_EXTENSIONS | PROSE_EXTENSIONS | ASSET_EXTENSIONS | _TEMPLATE_SUFFIXES
)
WELL_KNOWN_NAMES = _words(
    "Makefile GNUmakefile Dockerfile Containerfile Justfile justfile Gemfile Rakefile Procfile "
    "Jenkinsfile Vagrantfile Brewfile Caddyfile Podfile Fastfile Tiltfile CODEOWNERS LICENSE"
)
DEPENDENCY_FOLDERS = _words(
    "node_modules .venv venv __pycache__ site-packages .tox .mypy_cache .pytest_cache .ruff_cache "
    ".gradle .next Pods bower_components"
)
GENERATED_FOLDERS = DEPENDENCY_FOLDERS | _words(
    "dist coverage htmlcov .nuxt .svelte-kit .output .turbo DerivedData"
)
_RECORDED_FOLDERS = _words("cassettes __snapshots__ .yarn .idea .obsidian")
VENDORED_FOLDERS = _words("vendor vendors third_party third-party thirdparty external extern deps")
_RETIRED_FOLDERS = _words("archive archived _archive .archive attic backup backups")
_MANUAL_FOLDERS = _words("docs doc documentation")
_TEST_FOLDERS = _words(
    "test tests __tests__ spec e2e testdata fixtures __mocks__ androidTest commonTest jvmTest"
)
_TEST_NAME = lazy(r"^(test_|conftest\.|tests?\.)|[._-](tests?|spec)\.|[a-z](Tests?|Spec)\.")
_LOCK_NAME = lazy(r"[.-]lock\.|\.min\.|^npm-shrinkwrap|^(CHANGELOG|CHANGES|LICENSE|NOTICE)")
_MIGRATION = lazy(r"(^|/)(migrat\w+|alembic|changelog)/|(^|/)V?\d{3,}[_-][^/]*\.sql$", re.I)
_SHELF_NAME = lazy(
    r"(?i)(?:^|[/_.-])(?:archived?|attic|legacy|old|deprecated|backups?|unused)(?:[_-]\w+)?/"
)
_SAMPLE_FOLDER = lazy(r"(?:^|/)(?:testdata|fixtures?|examples?|samples?|templates?|demos?)/")
_ROLLBACK = lazy(r"(?i)[/._](?:down|rollback|undo)[/.]")


class Standing(IntEnum):
    """How much a name in this file proves, strongest first."""

    SOURCE = 0
    CONFIG = 1  # and the pages of a manual, which only quote the program
    MIGRATION = 2  # and other SQL, which may be just as superseded
    TEST = 3
    RETIRED = 4  # kept for reference, and no longer part of the program
    NONE = 5  # prose, locks, assets, generated files


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def parent(path: str) -> str:
    return path.rpartition("/")[0]


@lru_cache(maxsize=1 << 16)
def stem(path: str) -> str:
    name = base_name(path)
    return name[:1] + name[1:].partition(".")[0]


@lru_cache(maxsize=1 << 16)
def extension(path: str) -> str:
    """Lower case; `app.yaml.example` counts as YAML, and `.env.local` as env."""
    name = base_name(path).lower()
    if name.startswith((".env.", "env.")) and name.rpartition(".")[2] not in CODE_EXTENSIONS:
        return "env"
    rest, dot, last = name.rpartition(".")
    if last in _TEMPLATE_SUFFIXES and dot:
        return extension(rest)
    return last if dot else ""


def is_archived(path: str) -> bool:
    """Under a folder whose name says that it is only kept for reference."""
    return _SHELF_NAME.search(path) is not None


def is_sample(path: str) -> bool:
    return _SAMPLE_FOLDER.search(path) is not None


def is_manual(path: str) -> bool:
    return path.partition("/")[0] in _MANUAL_FOLDERS


def is_migration(path: str) -> bool:
    return standing(path) is Standing.MIGRATION and _MIGRATION.search(path) is not None


@lru_cache(maxsize=1 << 17)
def standing(path: str) -> Standing:
    *folders, name = path.split("/")
    kind = extension(name)
    if name == "CMakeLists.txt" or (kind == "txt" and name.startswith("requirements")):
        return Standing.CONFIG
    if kind in PROSE_EXTENSIONS or kind in ASSET_EXTENSIONS or _LOCK_NAME.search(name):
        return Standing.NONE
    if folders[-1:] in ([".claude"], [".serena"]) and kind in CONFIG_EXTENSIONS:
        return Standing.NONE  # an agent's settings list whatever it was once allowed to run
    if name.endswith(("rules", "ignore")) and name.startswith("."):
        return Standing.NONE
    if not (GENERATED_FOLDERS.isdisjoint(folders) and _RECORDED_FOLDERS.isdisjoint(folders)):
        return Standing.NONE
    if not _RETIRED_FOLDERS.isdisjoint(folders if kind == "sql" else folders[:2]):
        return Standing.RETIRED
    if _TEST_NAME.search(name) or not _TEST_FOLDERS.isdisjoint(folders):
        return Standing.TEST
    if kind == "sql" or _MIGRATION.search(path):
        return Standing.RETIRED if _ROLLBACK.search(path) else Standing.MIGRATION
    quotes = kind in CONFIG_EXTENSIONS or is_manual(path)
    return Standing.CONFIG if quotes else Standing.SOURCE
