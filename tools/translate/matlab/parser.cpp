// Functions, their statements, and the `% scfree:` line.
#include <algorithm>
#include <map>

#include "matlab/liveness.hpp"
#include "matlab/term_parser.hpp"

namespace scfree::translate::matlab {
namespace {

constexpr std::string_view signature_example = "% scfree: X(n, d), C(k, d), split n";

class FileParser : TermParser {
 public:
  using TermParser::TermParser;

  std::vector<Function> functions() {
    std::vector<Function> all;
    for (skip_separators(); next().kind != Token::Kind::file_end || all.empty();
         skip_separators()) {
      if (!take("function")) {
        if (all.empty())
          refuse(origin(), "this is no function file: it must start with `function`");
        refuse(origin(), "this is outside every function; nested functions are outside the subset");
      }
      Function& function = all.emplace_back(heading());
      function.body = commands();
      if (!take("end")) take("endfunction");
    }
    return all;
  }

 private:
  Function heading() {
    Function function{.name = {}, .line = next().line};
    if (take("[")) {
      for (; !take("]"); take(",")) function.results.push_back(name());
      expect("=");
    } else if (is_next("=", 1)) {
      function.results.push_back(name());
      skip();
    }
    function.name = name();
    for (bool has_more = take("("); has_more && !take(")");) {
      if (!function.parameters.empty()) expect(",");
      function.parameters.push_back(take("~") ? "~" : name());
    }
    if (std::ranges::count(function.parameters, "varargin") +
            std::ranges::count(function.results, "varargout") >
        0)
      refuse(origin(), "`varargin` and `varargout` are outside the subset");
    return function;
  }

  bool is_at_separator() const {
    return next().kind == Token::Kind::line_end || is_next(";") || is_next(",");
  }
  void skip_separators() {
    while (is_at_separator()) skip();
  }

  Commands commands() {
    const Level level(*this);
    const auto ends_block = [&] {
      return next().kind == Token::Kind::file_end ||
             std::ranges::any_of(std::array{"end", "endif", "endfor", "endwhile", "endfunction",
                                            "else", "elseif", "function"},
                                 [&](const char* word) { return is_next(word); });
    };
    Commands all;
    for (skip_separators(); !ends_block(); skip_separators()) {
      all.push_back(command());
      if (!is_at_separator() && !ends_block()) unexpected();
    }
    return all;
  }

  Command command() {
    const int line = next().line;
    if (take("if")) return branch(line);
    if (take("for") || take("parfor")) {
      const bool is_enclosed = take("(");
      Command loop{Command::Kind::for_loop, line, {{Term::Kind::name, line, name()}}};
      expect("=");
      loop.value = term();
      if (is_enclosed) expect(")");
      return with_body(std::move(loop), "endfor");
    }
    if (take("while")) return with_body({Command::Kind::while_loop, line, {}, term()}, "endwhile");
    if (is_next("break") || is_next("continue")) {
      if (loops_ == 0) refuse(origin(), "`{}` is outside every loop", next().text);
      return {take("break") ? Command::Kind::break_loop : (skip(), Command::Kind::continue_loop),
              line};
    }
    if (take("return")) return {Command::Kind::return_now, line};
    for (const char* word : {"switch", "try", "global", "persistent", "do", "unwind_protect"}) {
      if (is_next(word)) refuse(origin(), "`{}` is outside the subset", word);
    }
    return assignment(line);
  }

  Command with_body(Command loop, std::string_view closer) {
    ++loops_;
    loop.body = commands();
    --loops_;
    if (!take(closer)) expect("end");
    return loop;
  }

  Command branch(int line) {
    const Level level(*this);
    Command test{Command::Kind::branch, line, {}, term(), commands()};
    if (const int inner = next().line; take("elseif")) {
      test.otherwise.push_back(branch(inner));
      return test;
    }
    if (take("else")) test.otherwise = commands();
    if (!take("endif")) expect("end");
    return test;
  }

  Command assignment(int line) {
    Command result{Command::Kind::assign, line};
    if (take("[")) {
      for (; !take("]") || result.targets.empty(); take(","))
        result.targets.push_back(take("~") ? Term{Term::Kind::ignored, line} : reference());
    } else {
      result.targets.push_back(reference());
    }
    const Term& first = result.targets.front();
    const std::map<std::string, std::string> updates{
        {"+=", "plus"}, {"-=", "minus"}, {"*=", "mtimes"}, {"/=", "mrdivide"}};
    if (result.targets.size() == 1 && first.has_name() && !is_next("=")) {
      if (is_at_separator()) return {Command::Kind::call, line, {}, first};
      if (next().kind != Token::Kind::symbol || !updates.contains(next().text)) unexpected();
      const std::string& update = updates.at(next().text);
      skip();
      result.value = {Term::Kind::operation, line, update, 0, {first, term()}};
      return result;
    }
    expect("=");
    result.value = term();
    return result;
  }

  int loops_ = 0;
};

Declared declared_by(TermParser& parser) {
  const bool is_logical = parser.next(1).kind == Token::Kind::word && parser.take("logical");
  const Term whole = parser.reference();
  Declared declared{whole.name, whole.operands, is_logical};
  if (declared.sizes.size() > 3)
    refuse(parser.origin(), "`{}` has more than 3 dimensions", declared.name);
  declared.sizes.resize(std::max<std::size_t>(declared.sizes.size(), 2),
                        {.line = whole.line, .number = 1});
  return declared;
}

void read_signature(const Token& signature, File& file, std::vector<Declared>& listed) {
  TermParser parser(file.path, tokens_of(file.path, signature.text, signature.line).code);
  for (; parser.next().kind != Token::Kind::line_end; parser.take(",")) {
    if (parser.next(1).kind == Token::Kind::word && parser.take("split")) {
      if (!file.split.empty()) refuse(parser.origin(), "only one dimension can be split");
      file.split = parser.name();
    } else if (parser.take("single")) {
      file.computes_in_single = true;
    } else if (parser.take("own_rows")) {
      file.own_rows = true;
    } else if (!parser.take("double")) {
      listed.push_back(declared_by(parser));
    }
  }
}

void read_signatures(const std::vector<Token>& signatures, File& file) {
  const Function& main = file.functions.front();
  if (signatures.empty())
    refuse({file.path, main.line}, "a comment must give the arguments' shapes, as: {}",
           signature_example);
  file.signature_line = signatures.front().line;
  const Origin origin{file.path, file.signature_line};
  std::vector<Declared> listed;
  for (const Token& signature : signatures) read_signature(signature, file, listed);
  if (file.split.empty())
    refuse(origin, "name the dimension to split, as in: {}", signature_example);
  for (const Declared& one : listed) {
    if (std::ranges::count(main.parameters, one.name) == 0)
      refuse(origin, "`{}` is no argument of `{}`", one.name, main.name);
    if (std::ranges::count(listed, one.name, &Declared::name) > 1)
      refuse(origin, "`{}` is listed twice", one.name);
  }
  for (const std::string& parameter : main.parameters) {
    const auto found = std::ranges::find(listed, parameter, &Declared::name);
    file.arguments.push_back(
        found != listed.end() ? *found : Declared{parameter, std::vector(2, Term{.number = 1})});
  }
}

}  // namespace

const Function* File::find(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found != functions.end() ? &*found : nullptr;
}

File parse(const std::string& path, std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.find('\0') != std::string_view::npos)
    refuse({path, 1}, "this is not text in UTF-8 or ASCII; if it is UTF-16, save it as UTF-8");
  Tokens tokens =
      tokens_of(path, text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  File file{path, FileParser(path, std::move(tokens.code)).functions()};
  read_signatures(tokens.signatures, file);
  for (Function& function : file.functions) find_live_variables(function);
  return file;
}

}  // namespace scfree::translate::matlab
