# Runs the `lanes` of .ci/run side by side. The stage NAME is the function `run_NAME`, and waits for its `needs`.

scratch=$(mktemp -d)
declare -A chosen=() running=()
trap 'for lane in "${!running[@]}"; do kill -- "-$lane" 2>/dev/null || true; done; rm -rf "$scratch"' EXIT

choose() {
    local need
    chosen[$1]=1
    for need in ${needs[$1]:-}; do
        choose "$need"
    done
}

clock() {
    printf '%d:%02d' $(($1 / 60)) $(($1 % 60))
}

run_stage() {
    local stage=$1 log=$2 start=$SECONDS status wall user system TIMEFORMAT='%0R %0U %0S'
    echo "== $(clock "$start") $stage"
    # Not the condition of an `if`, where bash would ignore `set -e` all the way down.
    set +e
    { time { (set -e; [ -z "$log" ] || exec >"$log"; "run_$stage" 2>&1); }; } 2>"$scratch/$stage.time"
    status=$?
    set -e
    [ -z "$log" ] || cat "$log"
    read -r wall user system <"$scratch/$stage.time"
    if [ $status = 0 ]; then
        echo "== $(clock $SECONDS) $stage passed in $(clock "$wall")"
    else
        echo "== $(clock $SECONDS) $stage FAILED" | tee -a "$scratch/failures"
        [ -n "${KEEP_GOING:-}" ] || exit 1
    fi
    printf "$times_row" "$stage" "$(clock "$start")" "$(clock "$wall")" "$(clock $((user + system)))" >>"$scratch/times"
    touch "$scratch/$stage.ended"
}

# A lane of niceness 0 shows its output as it comes, and another when each stage has ended.
run_lane() {
    local niceness=$1 stage need
    shift
    # It fails only if we are already nicer than that.
    renice "$niceness" -p "$BASHPID" >/dev/null 2>&1 || true
    for stage; do
        [ -n "${chosen[$stage]:-}" ] || continue
        for need in ${needs[$stage]:-}; do
            until [ -e "$scratch/$need.ended" ]; do sleep 1; done
        done
        run_stage "$stage" "$([ "$niceness" = 0 ] || echo "$scratch/$stage.log")"
    done
}

# All of them, or those that are named. The first to fail stops the rest, unless KEEP_GOING is set.
run_stages() {
    local all=(${lanes[@]#* }) times_row='%-15s %6s %6s %10s\n' name lane
    [ $# -gt 0 ] || set -- "${all[@]}"
    for name; do
        [[ " ${all[*]} " == *" $name "* ]] || { echo "no stage is called '$name'; choose from: ${all[*]}" >&2 && exit 2; }
        choose "$name"
    done
    # Each in a process group of its own, so that all of it can be stopped.
    set -m
    for lane in "${lanes[@]}"; do
        (set +m; run_lane $lane) </dev/null &
        running[$!]=1
    done
    set +m
    while [ ${#running[@]} -gt 0 ]; do
        sleep 1
        for lane in "${!running[@]}"; do
            ! kill -0 "$lane" 2>/dev/null || continue
            wait "$lane" || exit 1
            unset "running[$lane]"
        done
    done
    printf "$times_row" stage start took processor
    cat "$scratch/times"
    [ ! -e "$scratch/failures" ] || { cat "$scratch/failures" && exit 1; }
    echo "== $(clock $SECONDS) all passed"
}
