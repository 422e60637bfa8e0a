"""Words as they are compared with the names of files and definitions."""

from __future__ import annotations

from functools import lru_cache

from verifier.lazy_regex import lazy

_WORD = lazy(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*[a-z]*|\d+")
NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
).split()
_IRREGULAR = {"indices": "index", "aliases": "alias", "statuses": "status", "caches": "cache"}
# What notes count and list most, in the other languages whose cues are known.
_TRANSLATIONS = {
    "test": "测试用例 单元测试 测试 測試 テスト 테스트 pruebas testes тестов теста",
    "file": "文件 檔案 ファイル 파일 archivos arquivos fichiers dateien файлов файла",
    "table": "数据表 表 テーブル 테이블 tablas tabelas tabellen таблиц таблицы",
    "route": "路由 ルート 라우트 rutas rotas routen маршрутов",
    "endpoint": "端点 接口 エンドポイント 엔드포인트 endpunkte эндпоинтов",
    "module": "模块 模組 モジュール 모듈 módulos module модулей модуля",
    "component": "组件 元件 コンポーネント 컴포넌트 componentes composants komponenten компонентов",
    "page": "页面 頁面 ページ 페이지 páginas seiten страниц",
    "tool": "工具 ツール 도구 herramientas ferramentas outils инструментов",
    "command": "命令 コマンド 명령어 comandos commandes befehle команд",
    "service": "服务 服務 サービス 서비스 servicios serviços сервисов",
    "model": "模型 モデル 모델 modelos modèles modelle моделей",
    "migration": "迁移 マイグレーション 마이그레이션 migraciones migrações migrationen миграций",
    "package": "包 パッケージ 패키지 paquetes pacotes paquets pakete пакетов",
    "script": "脚本 スクリプト 스크립트 skripte скриптов",
    "skill": "技能 スキル 스킬",
    "agent": "智能体 エージェント 에이전트 agentes agenten агентов",
    "field": "字段 フィールド 필드 campos champs felder полей",
}
IN_ENGLISH = {word: noun for noun, words in _TRANSLATIONS.items() for word in words.split()}


@lru_cache(maxsize=1 << 14)
def singular(word: str) -> str:
    word = word.lower()
    if known := _IRREGULAR.get(word) or IN_ENGLISH.get(word):
        return known
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def traces_of(word: str) -> set[str]:
    """Any word that `singular` turns into one that begins like this holds one of them."""
    start = word[:3].removesuffix("y")
    return {start, *(other for other, noun in IN_ENGLISH.items() if noun.startswith(start))}


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


@lru_cache(maxsize=1 << 16)
def words_in(name: str) -> tuple[str, ...]:
    """`CsvExporters` and `csv_exporter` are both ("csv", "exporter")."""
    return tuple(map(singular, _WORD.findall(name)))


def folded(name: str) -> str:
    """The same for `IN_REVIEW`, `InReview` and `in-review`."""
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")
