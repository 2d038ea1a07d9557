# Bash completion for condor-submit-shim. Options come from the tool's own help.

_condor_submit_shim() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local commands="install uninstall reload doctor check diff explain report trace export opt-out opt-in"

    if ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "$commands --help --version" -- "$current")
    elif [[ $previous == --user ]]; then
        mapfile -t COMPREPLY < <(compgen -u -- "$current")
    elif [[ $previous == --since ]]; then
        mapfile -t COMPREPLY < <(compgen -W "1h 1d 7d 30d" -- "$current")
    elif [[ $current == -* ]]; then
        local options
        options=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z]+' | sort -u)
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$current")
    fi
}

complete -o default -F _condor_submit_shim condor-submit-shim
