/// The script that connects a shell to `Suggestions`. If there are no suggestions, the shell offers files.
enum CompletionScript: String, CaseIterable {
  case bash
  case zsh
  case fish

  /// `tally completions suggest -- WORD…` prints the completions of the last word.
  static let callback = "suggest"

  /// The program is `tally`, or an embedder's own.
  func text(for program: String) -> String {
    let ask = "completions \(Self.callback) --"
    switch self {
    case .bash:
      return #"""
        _\#(program)() {
          local words
          # COMP_WORDS would be cut at each colon and equals sign.
          read -ra words <<<"${COMP_LINE:0:COMP_POINT}."
          words[${#words[@]} - 1]=${words[${#words[@]} - 1]%.}
          COMPREPLY=($("${words[0]/#\~/${HOME-}}" \#(ask) "${words[@]:1}" 2>/dev/null))
        }
        complete -o default -F _\#(program) \#(program)
        """#
    case .zsh:
      return #"""
        #compdef \#(program)
        _\#(program)() {
          local -a found
          found=(${(f)"$(${~words[1]} \#(ask) "${(@)words[2,CURRENT]}" 2>/dev/null)"})
          if (($#found)); then compadd -a found; else _files; fi
        }
        if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _\#(program); else compdef _\#(program) \#(program); fi
        """#
    case .fish:
      return #"""
        function __\#(program)_suggest
          set -l words (commandline -opc)
          set -l current (commandline -ct)
          set -l found (\#(program) \#(ask) $words[2..] "$current" 2>/dev/null)
          if set -q found[1]; printf '%s\n' $found; else; __fish_complete_path "$current"; end
        end
        complete -c \#(program) -f -a '(__\#(program)_suggest)'
        """#
    }
  }
}
