#compdef tare
# Zsh completion for tare. Commands and options come from the program's own --help.

local line text action
local -a help specs verbs match mbegin mend

if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    for line in ${(f)"$($words[1] --help 2>/dev/null)"}; do
        [[ $line =~ '^  ([a-z-]+) +(.*)$' ]] && specs+=("$match[1]:$match[2]")
    done
    _describe command specs
    return
fi

text=$($words[1] help $words[2] 2>/dev/null)
# A long option has its text on the next line.
help=(${(f)"${text//$'\n'                        / }"})
for line in $help; do
    [[ $line =~ "^(Usage:)? +tare $words[2] ([a-z]+) " ]] && verbs+=($match[2])
    [[ $line =~ '^  (--[a-z0-9-]+) ([^ ]*) +(.*)$' ]] || continue
    text=${match[3]//[\[\]\\]/}
    case $match[2] in
    '') specs+=("$match[1]""[$text]") ;;
    *FILE*) specs+=("*$match[1]=[$text]:file:_files") ;;
    *'|'*) specs+=("*$match[1]=[$text]:choice:(${${match[2]//[\[\]]/}//|/ })") ;;
    DIR) specs+=("*$match[1]=[$text]:folder:_files -/") ;;
    *) specs+=("*$match[1]=[$text]:${match[2]//:/\\:}: ") ;;
    esac
done

action=_files
(($#verbs)) && specs+=("1:action:($verbs)")
[[ $help[1] == *(BASE|HEAD|GOOD|REV|FROM)* ]] &&
    action='{compadd -- ${(f)"$(git for-each-ref --format="%(refname:short)" 2>/dev/null)"}}'
shift words
((CURRENT--))
_arguments $specs "*:argument:$action"
