"""Further programs that delete, copy, pack, edit, convert or download files."""

from hookwright.catalog.records import Program, Uploads, copying, infra

_CURL = """
    -d --data --data-raw --data-binary --data-urlencode --data-ascii --json -F --form -T --upload-file --url
    -X --request -H --header -u --user -w --write-out -b --cookie -c -A -e -x -m --max-time --connect-timeout
    --retry --proto --unix-socket --cacert --cert --key -E -K --config --netrc-file --form-string
    --resolve --proxy --user-agent --referer --cookie-jar -D --dump-header
"""
_WGET = "--method --header --post-data --post-file --body-data --body-file -T -t -P"
_RSYNC = """
    -e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --rsync-path --port
    --chmod --chown --bwlimit --timeout --link-dest --backup-dir --log-file --max-size --min-size --suffix
"""
_TAR = "-f --file -C --directory --exclude -X -T --files-from --strip-components"
_CURL_UPLOADS = Uploads(
    "!--unix-socket",
    files="-T --upload-file",
    fields="-d --data --data-binary --data-urlencode --data-ascii --json -F --form",
    texts="--data-raw --form-string",
)
_WGET_UPLOADS = Uploads(files="--post-file --body-file", texts="--post-data --body-data")
_HTTPIE_UPLOADS = Uploads("!--offline", has_field_operands=True, reads_input=True)
_PASTE = Uploads(to="a file-sharing service", files="-i", operands=0, reads_input=True)
_MAIL = Uploads(to="a mail's recipients", files="-a -A --attach", reads_input=True)

PROGRAMS = [
    # Deleting and emptying
    Program("rimraf del-cli premove", roles="literal unmistakable"),
    Program("trash trash-put trash-empty", roles="literal"),
    Program("userdel deluser", roles="literal"),
    Program("fdupes jdupes rdfind", roles="literal"),
    Program("shred gshred", roles="literal gnu", valued="-n --iterations -s --size --random-source"),
    Program("truncate gtruncate", roles="literal gnu", valued="-s --size -r --reference"),
    Program("dd gdd dcfldd", roles="literal gnu"),
    Program("gio", roles="literal"),
    Program("sponge", roles="literal"),
    # Copying and packing
    Program("rename", roles="literal"),
    Program("rsync", roles="literal gnu", valued=_RSYNC, uploads=[copying("!-n|--list-only")]),
    Program("scp", roles="literal", valued="-i -P -o -F -J -l -c -S", uploads=[copying()]),
    Program("pastebinit wgetpaste fpaste ffsend croc wormhole", roles="literal", uploads=[_PASTE]),
    Program("mail mailx mutt sendmail msmtp", roles="literal", valued="-s", uploads=[_MAIL]),
    Program("socat", roles="literal", uploads=[Uploads("tcp*|udp*|openssl*", reads_input=True)]),
    Program(
        "lftp",
        infra("*mirror*--delete*", "delete what the other side holds and the source lacks", "ask"),
        valued="-c -e -f -u -p -s --user --password --rcfile",
    ),
    Program("sftp psftp", valued="-B -b -c -D -F -i -J -l -o -P -R -S -s -X"),
    Program("ftp tnftp", valued="-P"),
    Program("robocopy", roles="literal"),
    Program("tar gtar bsdtar", roles="literal gnu", valued=_TAR),
    Program("zip", roles="literal"),
    Program("unzip", roles="literal", valued="-d -P"),
    Program("7z 7za 7zz", roles="literal"),
    Program("gzip bzip2 xz", roles="literal"),
    # Editing
    Program("ed ex vi vim nvim nano emacs", roles="literal", valued="-c --cmd -S -u", edits=("!-R", 0)),
    Program("dos2unix unix2dos", roles="literal", valued="-c -n", edits=("", 0)),
    Program("sd", roles="literal", valued="-n --flags", edits=("!-p|--preview", 2)),
    Program("rpl", roles="literal", edits=("!-s|--dry-run", 2)),
    Program("replace-in-file", roles="literal", edits=("!--dry", 2)),
    Program("fastmod", roles="literal", edits=("", 2)),
    Program("crudini", roles="literal", edits=("--set|--del|--merge", 0)),
    Program("dasel", roles="literal", edits=("put|delete", 0)),
    Program("json", roles="literal", edits=("-I|--in-place", 0)),
    Program("sqlfluff", roles="literal", edits=("fix|format", 1)),
    Program("patch", roles="literal", valued="-p -i -d -o"),
    # Converting and downloading
    Program("convert magick ffmpeg sox", roles="converter literal"),
    Program("pandoc", roles="literal", writes_to="-o --output"),
    Program("curl curlie", roles="literal", valued=_CURL, writes_to="-o --output", uploads=[_CURL_UPLOADS]),
    Program("wget", roles="literal", valued=_WGET, writes_to="-O --output-document", uploads=[_WGET_UPLOADS]),
    Program(
        "http https xh xhs",
        roles="literal",
        valued="-a --auth --cert --cert-key",
        writes_to="-o --output",
        uploads=[_HTTPIE_UPLOADS],
    ),
    # PowerShell
    Program("pwsh powershell cmd", roles="literal"),
    Program("Remove-Item Clear-Content Set-Content Add-Content Out-File Get-Content", roles="literal"),
    Program("Copy-Item Move-Item Rename-Item New-Item Invoke-Expression", roles="literal"),
    Program("Select-String Write-Output Write-Host", roles="filter literal"),
    Program("Select-Object Out-String ConvertFrom-Json", roles="filter"),
    Program(
        "Invoke-RestMethod Invoke-WebRequest irm iwr",
        roles="literal",
        valued="-Method -Headers -Body -InFile -ContentType",
        uploads=[Uploads(files="-InFile", texts="-Body", reads_input=True)],
    ),
    Program(
        "[IO.File]::Delete [IO.Directory]::Delete [System.IO.File]::Delete [System.IO.Directory]::Delete",
        roles="literal",
    ),
]
