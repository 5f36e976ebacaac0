"""The same accidents by way of other programs and languages, each beside a near miss that passes."""

import pytest

from tests.support.judging import table, verdict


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
""")
def test_a_command_is_judged_under_whatever_runs_it(shop, expected, line):
    assert verdict(shop.bash(line)) == expected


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
        """R -e 'unlink("FOLDER", recursive=TRUE)'""",
    ],
)
def test_inline_code_is_followed_to_the_folder_that_it_deletes(shop, line):
    assert verdict(shop.bash(line.replace("FOLDER", "uploads"))) == "deny"
    assert shop.bash(line.replace("FOLDER", "dist")) == []


def test_code_that_picks_among_listed_files_is_not_taken_to_delete_them_all(shop):
    code = "fs.readdirSync('src').forEach(f => { if (f.endsWith('.tmp')) fs.unlinkSync('src/' + f) })"
    assert shop.bash(f'node -e "{code}"') == []
