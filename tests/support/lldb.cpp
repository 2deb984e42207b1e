#include "support/lldb.h"

#include "support/paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <system_error>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace live {
namespace {

constexpr auto commandTimeout = 60s;

/// Not a command. LLDB's complaint about it shows that it has finished the line before.
constexpr llvm::StringLiteral endOfReply = "end-of-reply";

/// The prompt does not tell whether a command succeeded, but a command file stops at its first
/// failure. So each command runs from a file, followed by one that prints a known line.
constexpr llvm::StringLiteral witness = "settings show auto-confirm";
constexpr llvm::StringLiteral witnessOutput = "auto-confirm (boolean)";

/// `text` without the lines that the protocol itself causes.
std::string withoutProtocol(llvm::StringRef text) {
  std::string kept;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    text = rest;
    if (!line.starts_with("(lldb) command source") && !line.starts_with("Executing commands in") &&
        !line.starts_with(witnessOutput) && !line.contains(endOfReply))
      kept += line.str() + "\n";
  }
  return kept;
}

bool isComplete(llvm::StringRef error) {
  return error.ends_with("\n") && error.contains(endOfReply);
}

} // namespace

Lldb::Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "lldb-closure-test-XXXXXX";
  if (!mkdtemp(name.data()))
    throw std::system_error(errno, std::generic_category(), "creating " + name);
  path = name;
}

Lldb::Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Lldb::Lldb(const Environment &environment)
    : child({lldbPath(), "--no-lldbinit", "--no-use-colors"}, scratch.path, environment) {
  exchange("settings set interpreter.echo-commands false", "starting up");
  output("settings set auto-confirm true");
  // Containers often forbid the system call that turns address randomisation off.
  output("settings set target.disable-aslr false");
  // Indexing each library ahead of need is most of the time of a launch.
  output("settings set target.preload-symbols false");
  // Keeps debuginfod off the network. An LLDB that lacks the setting has no debuginfod either.
  run("settings set symbols.enable-external-lookup false");
  output("plugin load " + quote(pluginPath()));
}

Lldb::~Lldb() {
  child.send("quit\n");
  child.finish(after(10s));
}

Reply Lldb::run(const std::string &command) {
  fs::path file = folder() / "command";
  std::ofstream(file) << command << '\n' << witness.str() << '\n';
  return exchange("command source --stop-on-error true --stop-on-continue false " + quote(file),
                  command);
}

std::string Lldb::output(const std::string &command) {
  Reply reply = run(command);
  if (!reply.succeeded)
    throw std::runtime_error("`" + command + "` failed:\n" + reply.error + reply.output);
  // If one thread is loading a library as another stops, LLDB selects the first. A person would
  // select the second.
  static const llvm::Regex misselected(
      R"(\* thread #[0-9]+[^#]*shared-library-event.*thread #([0-9]+)[^#]*= breakpoint)");
  if (llvm::SmallVector<llvm::StringRef> parts; misselected.match(reply.output, &parts))
    run("thread select " + parts[1].str());
  return reply.output;
}

std::string Lldb::error(const std::string &command) {
  Reply reply = run(command);
  if (reply.succeeded)
    throw std::runtime_error("`" + command + "` should have failed:\n" + reply.output);
  return reply.error;
}

void Lldb::start(const std::string &command) { exchange(command, command); }

Reply Lldb::exchange(const std::string &line, const std::string &purpose) {
  child.send(line + "\n" + endOfReply.str() + "\n");
  Deadline deadline = after(commandTimeout);
  while (!isComplete(child.error)) {
    Child::Progress progress = child.read(deadline);
    if (progress == Child::Progress::Read)
      continue;
    alive = false;
    bool hung = progress == Child::Progress::TimedOut;
    child.finish(after(hung ? 0s : 5s));
    throw std::runtime_error("LLDB " + (hung ? "hung" : child.fate()) + " during `" + purpose +
                             "`\n" + child.output + child.error);
  }
  std::string printed = std::exchange(child.output, {});
  return {llvm::StringRef(printed).contains(witnessOutput), withoutProtocol(printed),
          withoutProtocol(std::exchange(child.error, {}))};
}

std::string quote(const std::string &argument) {
  std::ostringstream text;
  text << std::quoted(argument);
  return text.str();
}

} // namespace live
