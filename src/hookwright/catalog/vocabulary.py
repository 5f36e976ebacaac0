"""Lists the verbs and nouns by which the guard judges an unfamiliar command."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs that destroy whatever they are applied to.
FINAL_VERBS = _words("""
    destroy nuke wipe teardown obliterate decommission deprovision
    dropdb dropall resetdb flushall flushdb
""")
# Verbs that destroy when applied to a store or a resource.
REMOVING_VERBS = _words("delete del rm remove terminate purge drop erase truncate")
# Verbs that destroy only when applied to a store.
EMPTYING_VERBS = _words("reset flush clear clean empty recreate fresh prune")
DESTRUCTIVE_VERBS = FINAL_VERBS | REMOVING_VERBS | EMPTYING_VERBS

# A migration tool loses every table when it is told to start afresh, or to undo with one of the far ends.
MIGRATION_WORDS = _words("migrate migration migrations db downgrade phinx")
AFRESH_VERBS = _words("fresh refresh")
UNDOING_VERBS = _words("down downgrade rollback revert undo")
FAR_ENDS = _words("all --all base zero 0")

# After one of these, a destructive word is only a name or a search term.
HARMLESS_VERBS = _words("""
    list ls get describe show view read cat tail logs search find grep help man doc docs explain info inspect
    status diff plan preview validate verify check lint format fmt parse test build compile add install i
    create new init generate gen g make makemigrations revision set put update edit rename import export
    deploy serve start restart call invoke send publish comment commit open wait can echo print say ask
    no not skip keep without undo cancel restore
""")

# Nouns are singular: see `names.singular`.
STORES = _words("""
    db database keyspace table collection bucket queue topic volume datastore warehouse
    postgres postgresql pg mysql mongo mongodb redis firestore ecto migrate
""")
RESOURCES = _words("""
    data dataset schema index indice stream backup snapshot disk pool filesystem storage vault blob object
    cluster instance server vm machine droplet node nodegroup nodepool stack infra infrastructure resource
    deployment release service app application site function project workspace namespace environment
    group account org organization tenant repo repository registry zone domain vpc network secret
    prod production staging
""")
# Things that are quickly made again, or that hold no data.
DISPOSABLE_NOUNS = _words("""
    cache tag tagging label annotation alias comment reaction message notification alarm lock session token
    config configuration context profile setting preference credential plugin extension component mcp
    package dependency dep module toolchain template completion hook webhook trigger permission binding
    policy member rule cors invalidation metadata pod job run build artifact output coverage temp tmp
    venv virtualenv filter breakpoint password stat counter
""")

THROWAWAY_NAMES = _words("test tests testing testdb tmp temp scratch throwaway ephemeral e2e ci pytest")
PRODUCTION_NAMES = _words("prod production prd live")

DRY_RUN_OPTIONS = _words("""
    --dry-run --dryrun --dry -dry-run -dryrun --what-if --whatif -whatif --pretend --simulate --noop --no-act
    --preview --preview-only --just-print --generate-cli-skeleton --help -help --usage /?
""")
# Options that take no value, so that the word after one is a subcommand.
SWITCHES = _words("""
    -y --yes --force -q --quiet --silent --verbose --debug --json --all --non-interactive
""")
# Options whose value is a name or a search term, even if it reads like a verb.
NAMING_OPTIONS = _words("""
    -k -g -t -m -e -run --grep --filter --match --pattern --name --label --tag --title --message --query
    --search --event --events --method --action --permission --verb --only --exclude --include
""")

TEST_RUNNERS = ("pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "pest")
TYPE_CHECKERS = ("mypy", "pyright")
# These have a `test` subcommand, besides the programs that run a project's tasks.
BUILD_TOOLS = ("go", "cargo", "dotnet", "swift", "mvn", "mvnw", "gradle", "gradlew", "mix", "playwright")
