# Completion for ray. In ~/.bashrc: eval "$(ray completion bash)"
_ray() {
  local words=() word line index glued=''
  # bash splits --flag=value at the "=". Join it again.
  for ((index = 1; index <= COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ ${#words[@]} -gt 0 && ($word == = || -n $glued) ]]; then
      words[${#words[@]} - 1]+=$word
    else
      words+=("$word")
    fi
    [[ $word == = ]] && glued=1 || glued=''
  done
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line == :paths ]]; then
      compopt -o filenames 2>/dev/null
      while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$2")
    else
      word=${line%%$'\t'*}
      [[ $COMP_WORDBREAKS == *=* ]] && word=${word#--*=}
      [[ $word == *= ]] && compopt -o nospace 2>/dev/null
      COMPREPLY+=("$word")
    fi
  done < <(ray completion --suggest -- "${words[@]}" 2>/dev/null)
}
complete -F _ray ray
