// LLDB's and the user's formatters, for the classes that the plugin has no reader for.
#pragma once

#include "cxx/runtime.h"
#include "host/images.h"

#include <lldb/API/SBType.h>
#include <lldb/API/SBTypeCategory.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace closure {

class LldbSummaries final : public cxx::Formatters {
public:
  LldbSummaries(const lldb::SBTarget &target, ImageList &images) : target(target), images(images) {}

  std::string summary(const Request &request) override;

  /// Whether a formatter is running, and so must not be let back into the plugin.
  bool isBusy() const { return busy; }

  /// Formatters come and go between commands.
  void forget();

private:
  using Key = std::pair<Address, std::string>;

  struct Pattern {
    std::string text;
    bool isRegex;
  };

  static void addPatterns(lldb::SBTypeCategory category, std::vector<Pattern> &patterns);
  bool matches(const std::vector<Pattern> &patterns, const std::string &name);
  bool mayHaveSummary(const std::string &name);
  lldb::SBType findType(const Request &request);

  lldb::SBTarget target;
  ImageList &images;
  std::map<Key, lldb::SBType> types;
  std::set<Key> unformatted;
  std::optional<std::vector<Pattern>> usersPatterns;
  std::vector<Pattern> lldbsPatterns;
  llvm::StringMap<llvm::Regex> compiled;
  bool busy = false;
};

} // namespace closure
