#include "commands/options.h"

#include "render/lines.h"

#include <CLI/CLI.hpp>

namespace closure {

Options::Options(const std::string &command) : command(command), app(std::make_unique<CLI::App>()) {
  app->set_help_flag();
}

Options::~Options() = default;

void Options::flag(const char *names, bool &target, const char *help) {
  app->add_flag_callback(names, [&target] { target = true; }, help);
}

void Options::value(const char *names, const char *placeholder, std::optional<std::string> &target,
                    const char *help) {
  app->add_option_function<std::string>(
         names, [&target](const std::string &text) { target = text; }, help)
      ->type_name(placeholder);
}

void Options::number(const char *names, std::optional<uint32_t> &target, const char *help) {
  auto store = [&target, names](const std::string &text) {
    if (llvm::StringRef(text).getAsInteger(10, target.emplace()))
      fail("{0} takes a whole number, not '{1}'", llvm::StringRef(names).rsplit(',').second, text);
  };
  app->add_option_function<std::string>(names, store, help)->type_name("N");
}

void Options::subjects(std::vector<Subject> &target) {
  using Form = Subject::Form;
  auto bare = [&](const char *name, Form form, const char *help) {
    app->add_flag_callback(name, [&target, form] { target.push_back({form}); }, help);
  };
  auto withText = [&](const char *name, Form form, const char *help) {
    CLI::callback_t store = [&target, form](const CLI::results_t &texts) {
      for (const std::string &text : texts)
        target.push_back({form, text});
      return true;
    };
    return app->add_option(name, store, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  };
  withText("WHAT", Form::Path,
           "A variable, then fields, elements and captures: self.handlers[2].total")
      ->expected(-1)
      ->allow_extra_args()
      ->type_name("");
  bare("--return", Form::Return, "The closure that a function has just returned, after `finish`");
  bare("--call", Form::Call, "The closure that this indirect call calls");
  bare("--current", Form::Current, "The closure whose body the selected frame is running");
  withText("--address", Form::Address,
           "The closure stored at A: a number, or a register such as $rdx")
      ->type_name("A");
  withText("--object", Form::Object, "The context, box, instance, block or metadata at A")
      ->type_name("A");
}

void Options::parse(std::vector<std::string> arguments) {
  std::ranges::reverse(arguments);
  try {
    app->parse(arguments);
  } catch (const CLI::ParseError &error) {
    fail("{0}. See `help closure {1}`", error.what(), command);
  }
}

std::string Options::describe() const {
  constexpr size_t width = 27;
  std::string text;
  for (const CLI::Option *option : std::as_const(*app).get_options()) {
    std::string names = option->get_name(option->get_positional(), !option->get_positional());
    text += "  " + padded(names + " " + option->get_type_name(), width) +
            option->get_description() + "\n";
  }
  return text;
}

} // namespace closure
