"""Well-known libraries, by the job that they do. Those in one row take each other's place."""

from __future__ import annotations

# A name that is also an ordinary word ends in "?", and needs more of a cue in running text.
_BY_JOB = (
    "Jest Vitest Mocha Jasmine Karma? Ava?",
    "Cypress Playwright Puppeteer Selenium WebdriverIO",
    "Detox Appium Maestro?",
    "ESLint TSLint Biome Oxlint Prettier? Oxfmt dprint",
    "Webpack Vite Rollup? Parcel? esbuild Rspack Rsbuild tsup tsdown Rolldown Gulp? Grunt?",
    "Redux Zustand MobX Jotai Recoil? Valtio XState Vuex Pinia",
    "Prisma Drizzle TypeORM Sequelize Knex Kysely Mongoose MikroORM",
    "Express? Fastify Koa Hono Elysia",
    "Axios Ky? Superagent",
    "Zod Yup? Joi Valibot ArkType",
    "Moment? Dayjs Luxon date-fns",
    "Tailwind styled-components Emotion? Sass? UnoCSS Bootstrap?",
    "MUI Chakra Mantine Antd Radix? DaisyUI Vuetify HeroUI NextUI",
    "Recharts ECharts Highcharts ApexCharts Plotly Nivo",
    "Husky Lefthook",
    "Lerna Turborepo Nx",
    "Winston Pino Bunyan",
    "NextAuth Clerk? Lucia? better-auth Passport?",
    "SWR Apollo? urql tRPC",
    "Formik react-hook-form",
    "Lodash Ramda es-toolkit",
    "BullMQ pg-boss",
    "Nodemon ts-node",
    "Black? Ruff Flake8 isort Pylint autopep8 YAPF",
    "mypy Pyright basedpyright Pyrefly ty?",
    "Flask Django FastAPI Litestar Sanic Streamlit Gradio",
    "SQLAlchemy SQLModel Peewee Tortoise?",
    "Celery Dramatiq Huey APScheduler",
    "Requests? HTTPX aiohttp",
    "pandas Polars",
    "Click? Typer Cyclopts",
    "Loguru structlog",
    "Pydantic Marshmallow msgspec",
    "LangChain LangGraph LlamaIndex LiteLLM CrewAI",
    "psycopg2 psycopg asyncpg",
    "Sidekiq Resque solid_queue good_job",
    "RSpec Minitest",
    "Webpacker Sprockets Propshaft",
    "Actix Axum Rocket? Warp?",
    "Diesel? SQLx SeaORM rusqlite GORM",
    "Logrus Zerolog Zap?",
    "Hilt Koin Dagger?",
    "Retrofit? Ktor",
    "Gson Moshi Jackson?",
)
_ROWS = [row.lower().replace("?", "").split() for row in _BY_JOB]
UNMISTAKABLE = frozenset(n.lower() for row in _BY_JOB for n in row.split() if n[-1] != "?")
RIVALS = {name: [other for other in row if other != name] for row in _ROWS for name in row}
# What a library's package is called, where its name does not tell.
PACKAGE_OF = {"turborepo": "turbo", "chakra": "chakra-ui", "llamaindex": "llama-index"}
