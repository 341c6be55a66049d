#compdef ray
# Completion for ray. In ~/.zshrc, after compinit: eval "$(ray completion zsh)"
_ray() {
  local line paths='' ret=1
  local -a described suffix
  for line in ${(f)"$(ray completion --suggest -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    if [[ $line == :paths ]]; then paths=1; else described+=("${${line//:/\\:}/$'\t'/:}"); fi
    [[ ${line%%$'\t'*} == *= ]] && suffix=(-S '')
  done
  _describe ray described "${suffix[@]}" && ret=0
  if [[ -n $paths ]]; then
    compset -P '--*='
    _files && ret=0
  fi
  return ret
}
if [[ $funcstack[1] == _ray ]]; then _ray "$@"; else compdef _ray ray; fi
