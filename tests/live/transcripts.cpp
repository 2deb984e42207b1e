// The transcripts in the documents are real output.
#include "support/debug.h"
#include "support/paths.h"

#include <llvm/Support/Regex.h>

#include <regex>

using namespace live;

namespace {

/// What the page prints after this command, without the page's indentation.
std::vector<std::string> transcriptOf(const std::string &page, const std::string &command) {
  std::istringstream text(readFile(fixturePath("..") / page));
  std::string line;
  while (std::getline(text, line) &&
         !llvm::StringRef(line).ltrim().starts_with("(lldb) " + command))
    ;
  size_t indent = line.find('(');
  std::vector<std::string> lines;
  while (std::getline(text, line) && !line.empty() && line != "```" &&
         !llvm::StringRef(line).contains("(lldb)"))
    lines.push_back(line.substr(indent));
  return lines;
}

/// Addresses differ between runs, and with them the width of columns. A line of dots is any lines.
bool matches(const std::vector<std::string> &lines, const std::string &output) {
  std::string pattern = "^";
  for (const std::string &line : lines) {
    std::string masked =
        std::regex_replace(llvm::Regex::escape(line), std::regex("0x[0-9a-f]+"), "0x[0-9a-f]+");
    pattern += llvm::StringRef(line).trim() == "..."
                   ? ".*"
                   : std::regex_replace(masked, std::regex("  +"), " +") + "\n";
  }
  return llvm::Regex(pattern + "\n*$").match(output);
}

void checkTranscript(const std::string &page, const std::string &command,
                     const std::string &output) {
  std::vector<std::string> lines = transcriptOf(page, command);
  CAPTURE(page, command, lines, output);
  REQUIRE_FALSE(lines.empty());
  CHECK(matches(lines, output));
}

} // namespace

TEST_CASE("the README shows a closure as the demo does", "[swift][docs]") {
  auto stop =
      debug(compile("swiftc", {"demo/closures.swift"}, {"-Onone", "-g"})).runTo("ready to cook");
  checkTranscript("README.md", "closure show tick", stop.output("closure show tick"));
}

TEST_CASE("the documents show cycles and paths as they are printed", "[swift][docs]") {
  auto stop = debug("swift/cycles.swift").runTo("leaked");
  for (const char *page : {"README.md", "docs/leaks.md"})
    checkTranscript(page, "closure cycles", stop.output("closure cycles"));
  stop = debug("swift/holders.swift").runTo("held");
  checkTranscript("docs/leaks.md", "closure why",
                  stop.output("closure why --object " + stop.printed("observed")));
}
