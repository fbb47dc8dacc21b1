
# Offers files and bundled names where RULES is wanted.
_gridrule_with_rules() {
    _gridrule "$@"
    local current="$2" word is_value= operands=0
    [[ $COMP_CWORD -lt 2 || $current == -* ]] && return 0
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        case "$word" in
            --) return 0 ;;
            =|@OPTIONS@) is_value=1 ;;
            -?*) is_value= ;;
            *) [[ $is_value ]] || operands=$((operands + 1)); is_value= ;;
        esac
    done
    [[ $is_value ]] && return 0
    local names="@NAMES@"
    case "${COMP_WORDS[1]}" in
        @TAKE_ONE@) [[ $operands -eq 0 ]] || names= ;;
        @TAKE_MANY@) ;;
        *) return 0 ;;
    esac
    compopt -o filenames 2>/dev/null
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(compgen -W "$names" -- "$current"; compgen -f -- "$current")
}
