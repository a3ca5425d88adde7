# shellcheck shell=bash
# Bash completion for tare. Commands and options come from the program's own --help.

_tare_words() {
    local tare=$1 command=${COMP_WORDS[1]} word=$2 previous=$3 help
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        "$tare" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }'
        printf '%s\n' --help --version
        return
    fi
    help=$("$tare" help "$command" 2>/dev/null)
    # After an option that takes a value: its choices, or else the shell's own file names.
    if [[ $previous == --* && $word != -* && $help == *$'\n'"  $previous "[^\ ]* ]]; then
        awk -v option="$previous" '$1 == option && $2 ~ /^[][a-z|]*\|[][a-z|]*$/ {
            gsub(/[][]/, "", $2); gsub(/\|/, "\n", $2); print $2 }' <<<"$help"
    elif [[ $word == -* ]]; then
        awk '/^  --/ { print $1 }' <<<"$help"
    elif [[ ${help%%$'\n'*} =~ BASE|HEAD|GOOD|REV|FROM ]]; then
        git for-each-ref --format='%(refname:short)' 2>/dev/null
    elif ((COMP_CWORD == 2)); then
        awk -v command="$command" '{ sub(/^Usage:/, "") }
            $1 == "tare" && $2 == command && $3 ~ /^[a-z]/ { gsub(/\|/, "\n", $3); print $3 }' <<<"$help"
    fi
}

_tare() {
    local candidate
    COMPREPLY=()
    # Not compgen -W, which would run a $(...) in a branch's name.
    while read -r candidate; do
        [[ $candidate != "$2"* ]] || COMPREPLY+=("$(printf %q "$candidate")")
    done < <(_tare_words "$@")
}

complete -o default -F _tare tare
