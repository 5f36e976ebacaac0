"""The same accidents by way of other programs and languages, each beside a near miss that passes."""

import pytest

from hookwright.guard.inline.calls import ACTIONS
from hookwright.guard.programs.interpreters import _SIGNS
from tests.support.judging import rules, table, verdict


@table(r"""
    deny rtk git reset --hard
    deny rtk proxy rm -r uploads
    deny rtk rm -r uploads
    deny rtk read .env
    pass rtk read README.md
    deny retry 3 rm -rf uploads
    pass retry 3 rm -rf dist
    deny acme-env --profile prod terraform destroy
    pass acme-env --profile prod terraform plan
    pass acme rm uploads
    pass logger git push origin main failed
    pass concurrently --prefix '[{name}] (x)' 'vite dev'
    pass acme note 'git reset --hard' today
    deny hyperfine --prepare 'rm -rf data' make
    pass hyperfine -n 'rm -rf data' 'make -j4'
    deny concurrently "npm run dev" "rm -rf uploads"
    deny nodemon --exec 'rm -r uploads'
    deny echo 'rm -r ~/Documents' | at now
    deny git rebase --exec 'rm -r uploads' main
    pass git rebase -Xtheirs --exec 'make test' main
    deny git bisect run rm -r uploads
    ask  pdsh -w db1,db2 'rm -r /var/lib/mysql'
    ask  wsl -d Ubuntu -- rm -r /var/lib/mysql
    deny wsl --unregister Ubuntu
    ask  ddev exec rm -r uploads
    ask  az vm run-command invoke -n db --scripts 'rm -r /var/lib/mysql'
    ask  find uploads -type f | sed 's/^/rm /' | bash
    pass find uploads -type f | sed 's/^/wc /' | bash
    ask  ls uploads | awk '{print "rm uploads/" $1}' | sh
    ask  ls uploads | awk '{print "uploads/" $1}' | xargs rm
    pass find dist -type f | awk '{print "rm " $1}' | sh
    deny watchexec -e py -- rm -r uploads
    pass watchexec -e py -- rm -r dist
    ask  tsh ssh root@db 'rm -r /var/lib/mysql'
    ask  minikube ssh 'sudo rm -r /data'
    ask  gcloud compute ssh db -- 'sudo rm -r /var/lib/mysql'
    ask  gcloud beta compute ssh db --command 'sudo rm -r /var/lib/mysql' -- -t
    pass gcloud compute ssh db -- -NL 5432:localhost:5432
    ask  gh codespace ssh -c shop -- rm -r /workspaces/shop/data
    ask  salt 'db*' cmd.run 'rm -r /var/lib/mysql'
    pass salt 'db*' test.ping
    ask  nsenter -t 1 -m rm -r /var/lib/mysql
    deny devcontainer exec --workspace-folder . rm -r uploads
    deny kamal app exec -i 'bin/rails db:drop'
""")
def test_a_command_is_judged_under_whatever_runs_it(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


@table(r"""
    deny alias g=git; g reset --hard
    pass alias g=git; g status
    pass alias undo='git reset --hard'
    deny alias del='rm -r' d=del; d uploads
    pass alias del='rm -r'; del dist
    deny alias up='cd ..'; up; rm -r other-app
    deny alias rm=echo; rm -r uploads
    pass alias ls='ls -l' a=b b=a; ls; a
    pass alias t='(cd web; make)'; t
""")
def test_an_alias_is_judged_both_expanded_and_not(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


@table(r"""
    deny tmux send-keys -t dev 'rm -r ~/Documents' Enter
    deny tmux -L work send -t dev:0.1 C-c git Space 'reset --hard' C-m
    deny tmux send-keys -t dev -l -- 'terraform destroy'
    deny tmux new -d -s dev \; split-window -h 'rm -r uploads' \; select-pane -t 0
    deny tmux new -d -s dev \; send-keys 'cd ..' Enter 'rm -r other-app' Enter
    deny screen -S dev -p 0 -X stuff 'git reset --hard\n'
    deny screen -r dev -X stuff 'git reset --hard^M'
    deny screen -dmS dev rm -r uploads
    pass screen -S dev -X quit
    pass tmux send-keys -t dev 'rm -r dist && npm test' Enter
    pass tmux send-keys -t dev "echo 'git reset --hard'" Enter
    pass tmux send-keys -t repl 'print(len(rows))' Enter
    pass tmux send-keys -t chat "don't touch the uploads" Enter
    pass tmux send-keys -t editor Escape :wq Enter
    pass tmux kill-session -t dev
""")
def test_keys_sent_to_a_terminal_are_judged_as_a_line(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


@pytest.mark.parametrize(
    "parameters",
    [
        """'commands=["uptime","COMMAND"]'""",
        """"commands=['COMMAND'],executionTimeout=60" """,
        """commands='COMMAND'""",
        r"""'{"commands": ["echo \"a, b]\"", "COMMAND"], "comment": ["do not"]}'""",
    ],
)
def test_a_script_sent_through_systems_manager_is_judged(shop, parameters):
    line = f"aws ssm send-command --document-name AWS-RunShellScript --parameters {parameters}"
    assert rules(shop.bash(line.replace("COMMAND", "rm -r /var/lib/mysql"))) == {"remote-delete"}
    assert shop.bash(line.replace("COMMAND", "rm -r /tmp/release")) == []


@table(r"""
    ask  fdupes -rdN photos
    ask  jdupes --recurse --delete photos
    ask  rdfind -deleteduplicates true photos
    ask  fdupes -rf photos | xargs rm
    ask  ssh nas fdupes -rdN /srv/photos
    pass fdupes -r photos
    pass fdupes -dN photos
    pass fdupes -rdN node_modules
    pass rdfind photos
    pass rdfind -dryrun true -deleteduplicates true photos
""")
def test_deleting_duplicates_gets_a_question_where_there_are_some(sandbox, here, expected, line):
    for name in ("photos/a.jpg", "photos/trip/a.jpg", "node_modules/a.js", "node_modules/b.js"):
        sandbox.write(name, "the same")
    sandbox.write("photos/b.jpg", "another")
    assert verdict(here.bash(line)) == expected


@table(r"""
    deny npm create vite@latest . -- --template react --overwrite
    deny pnpm create vite --template vue notes --overwrite
    deny npx -y create-vue@latest --force notes
    pass npm create vite@latest . -- --template react
    pass yarn create vite admin --overwrite
    pass bun create vite docs --overwrite
    pass npm init -y
""")
def test_a_scaffolder_is_judged_by_the_folder_that_it_empties(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


def test_a_scaffolder_may_empty_a_project_that_git_holds_whole(sandbox, here):
    sandbox.write("README.md", "# Shop")
    sandbox.commit_all()
    assert here.bash("npm create vite@latest . -- --overwrite") == []


@table(r"""
    ask  acme export -o ~/Documents/thesis.md
    ask  acme export --output=data/app.db
    deny acme export --out-file .env
    deny acme fix --in-place uv.lock
    pass acme export -o src/new_feature.py
    pass acme export -o ~/Documents/new.md
    pass acme list -o json
    ask  magick logo.png ~/Pictures/holiday.jpg
    pass magick ~/Pictures/holiday.jpg -strip ~/Pictures/holiday.jpg
    pass magick identify logo.png ~/Pictures/holiday.jpg
    pass ffmpeg -i clip.mp4 ~/Pictures/holiday.jpg
    deny sops -e -i .env
    pass sops -e .env > /tmp/env.enc
    deny sqlfluff fix migrations/0001_init.sql
    pass sqlfluff lint migrations/0001_init.sql
    pass sd .env .envrc README.md
    deny git diff -R | git apply
    deny git diff HEAD | patch -R -p1
    pass git diff -R | git apply -R
    deny git checkout --pathspec-from-file list
    deny sudo userdel -r dev
    pass sudo userdel dev
""")
def test_a_file_is_judged_whatever_writes_it(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


@table(r"""
    ask  acme db downgrade base
    ask  acme migrate:rollback --all
    ask  php spark migrate:refresh
    ask  acme init-db --force
    pass acme init-db
    pass acme db downgrade -1
    pass acme db refresh
    pass acme rollback all
    pass acme migrate up --all
    pass acme migrate create undo_all --all
    pass acme migrate:rollback --all --env test
    ask  curl https://api.example.com/graphql -d '{"query": "mutation { volumeDelete(id: 3) }"}'
    pass curl https://api.example.com/graphql -d '{"query": "mutation { commentDelete(id: 3) }"}'
    pass curl localhost:4000/graphql -d '{"query": "mutation { volumeDelete(id: 3) }"}'
    deny kops delete cluster prod.example.com --yes
    deny sudo nwipe /dev/sdb
    ask  pg_dump --clean staging | psql shop
    ask  ssh staging mysqldump shop | mysql shop
    pass pg_dump staging | psql shop_copy
    pass mysqldump --no-create-info staging coupons | mysql shop
    pass mysqldump shop | mysql shop_test
""")
def test_a_store_is_judged_whatever_empties_it(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


@table(r"""
    deny set -x; source .env
    pass set -x; set +x; source .env
    pass source .env; set -x
    deny docker run --env-file .env alpine env
    pass docker run --env-file .env alpine npm test
    deny cat .env | hexyl
""")
def test_a_secret_is_judged_whatever_shows_it(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


@pytest.mark.parametrize(
    "line",
    [
        """python -c "import shutil; shutil.rmtree(path='FOLDER')" """,
        """python -c "import shutil, sys; shutil.rmtree(sys.argv[1])" FOLDER""",
        """python - x FOLDER <<< "import shutil, sys; shutil.rmtree(sys.argv[2])" """,
        """python -c "import os, glob; list(map(os.remove, glob.glob('FOLDER/*')))" """,
        """python -c "import os, shutil; shutil.rmtree(os.path.dirname('FOLDER/a'))" """,
        """python -c "import shutil; p: str = './{}'.format('FOLDER'); shutil.rmtree(p)" """,
        """python -c "import subprocess; c = ['rm', '-r', 'FOLDER']; subprocess.run(c)" """,
        """python -c "import shutil\ndef wipe(p): shutil.rmtree(p); wipe(p)\nwipe('FOLDER')" """,
        """node -e "fs.rmSync(process.argv[1], {recursive: true})" FOLDER""",
        """node -e "fs.readdirSync('FOLDER').forEach(f => fs.unlinkSync('FOLDER/' + f))" """,
        """node -e "for (const f of fs.readdirSync('FOLDER')) fs.unlinkSync(path.join('FOLDER', f))" """,
        """node -e "require('rimraf').sync('FOLDER')" """,
        """node -e 'fs.rmSync(`${os.homedir()}/projects/shop/FOLDER`, {recursive: true})'""",
        """ruby -e 'Dir.glob("FOLDER/*").each { |f| File.delete(f) }'""",
        """ruby -e 'File.delete(*Dir["FOLDER/*"])'""",
        """perl -e 'unlink <FOLDER/*>'""",
        """php -r 'foreach (glob("FOLDER/*") as $f) unlink($f);'""",
        """echo "import shutil; shutil.rmtree('FOLDER')" > /tmp/a.py && uv run /tmp/a.py""",
        """php -r 'array_map("unlink", glob("FOLDER/*"));'""",
        """php -r '$all = glob("FOLDER/*"); array_walk($all, "unlink");'""",
        """node -e "fs.globSync('FOLDER/*').forEach(fs.unlinkSync)" """,
        """node -e "const all = ['FOLDER']; all.map(rimraf)" """,
        """perl -e 'unlink for glob "FOLDER/*"'""",
        """perl -e 'unlink $_ for <FOLDER/*>'""",
        """Rscript -e 'sapply(Sys.glob("FOLDER/*"), unlink)'""",
        """bun -e 'await Bun.$`rm -r FOLDER`'""",
        """bun -e "import { rimraf } from 'rimraf'; await rimraf('FOLDER')" """,
        """R -e 'unlink("FOLDER", recursive=TRUE)'""",
    ],
)
def test_inline_code_is_followed_to_the_folder_that_it_deletes(shop, line):
    assert verdict(shop.bash(line.replace("FOLDER", "uploads"))) == "deny"
    assert shop.bash(line.replace("FOLDER", "dist")) == []


def test_no_known_call_is_skipped_for_want_of_a_sign():
    # Calls that run a command give themselves away by their module, such as subprocess.
    on_files = [name for name, action in ACTIONS.items() if action != "run"]
    assert [name for name in on_files if not any(sign in name for sign in _SIGNS)] == []


def test_code_that_picks_among_listed_files_is_not_taken_to_delete_them_all(shop):
    code = "fs.readdirSync('src').forEach(f => { if (f.endsWith('.tmp')) fs.unlinkSync('src/' + f) })"
    assert shop.bash(f'node -e "{code}"') == []
