// A language that also has variables in DWARF, and the search for a name among all of them.
#pragma once

#include "core/language.h"
#include "core/path.h"
#include "debuginfo/scope.h"

namespace closure {

class SourceLanguage : public Language {
public:
  /// Whether this language reads the compile unit that `die` is in.
  virtual bool reads(Die die) const = 0;

  /// Never throws for a variable that has no value here: the slot says why.
  virtual Slot variable(const Scope &scope, Die die) = 0;

  /// The modules, namespaces and types that a global is declared in, outermost first.
  virtual std::vector<std::string> qualifiersOf(Die global) = 0;

  /// The global or static variable that this symbol names, if it is this language's.
  virtual std::optional<Slot> global(Image & /*image*/, const Symbol & /*symbol*/) {
    return std::nullopt;
  }

  /// A symbol as a person writes it, if its mangling is this language's own.
  virtual std::optional<std::string> displayName(llvm::StringRef /*symbol*/) {
    return std::nullopt;
  }

  /// The closure whose body the scope's frame is running.
  virtual std::optional<Slot> current(const Scope &scope) = 0;

  /// The values whose members a bare name may mean, such as `self`, nearest first.
  virtual std::vector<Slot> implicitOwners(const Scope &scope) = 0;
};

/// The languages of one program. A value of one that holds a value of another comes back here.
class Languages {
public:
  explicit Languages(Program &program) : program(program) {}

  void add(std::unique_ptr<SourceLanguage> language) { all.push_back(std::move(language)); }
  auto each() { return llvm::make_pointee_range(all); }

  /// The first answer that any language has to `question`.
  template <class Question> std::optional<Slot> ask(Question question) {
    for (SourceLanguage &language : each())
      if (std::optional<Slot> slot = question(language))
        return slot;
    return std::nullopt;
  }

  SourceLanguage *readerOf(Die die);

  /// The function or variable that an address lies in, or else the address.
  std::string symbolNameAt(Address address);

  /// The arguments and locals that are not hidden by others.
  std::vector<Slot> variables(const Scope &scope);

  /// The value that a path names: a local, a member of `self`, or a global. Without a frame,
  /// `scope` is null.
  Slot find(const Scope *scope, llvm::StringRef path, Reader &reader);

private:
  std::optional<Slot> findInFrame(const Scope &scope, const Step &first, Reader &reader);
  std::optional<Slot> findGlobal(const Scope *scope, llvm::ArrayRef<Step> names);

  Program &program;
  std::vector<std::unique_ptr<SourceLanguage>> all;
};

} // namespace closure
