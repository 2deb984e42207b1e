// C, C++ and Objective-C as a language: lambdas, wrappers and the standard library's values.
#pragma once

#include "cxx/runtime.h"

namespace closure::cxx {

/// How variables are read in any C, C++ or Objective-C unit.
class CFamily : public SourceLanguage {
public:
  explicit CFamily(Runtime &runtime) : runtime(runtime) {}

  bool reads(Die die) const override;
  Slot variable(const Scope &scope, Die die) override;
  std::vector<std::string> qualifiersOf(Die global) override;
  std::vector<Slot> implicitOwners(const Scope &scope) override;

protected:
  Runtime &runtime;
};

std::unique_ptr<SourceLanguage> makeLanguage(Runtime &runtime);

} // namespace closure::cxx
