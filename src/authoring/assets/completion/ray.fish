# Completion for ray: ray completion fish | source
function __ray_complete
    set -l before (commandline -opc)
    set -e before[1]
    set -l current (commandline -ct)
    for line in (ray completion --suggest -- $before "$current" 2>/dev/null)
        if test "$line" = :paths
            __fish_complete_path "$current"
        else
            printf '%s\n' $line
        end
    end
end
complete -c ray -f -a '(__ray_complete)'
