// The JSON of every command: one object on one line.
#pragma once

#include "core/words.h"

#include <llvm/Support/JSON.h>

namespace closure {

/// A field that applies but is not known is written as null.
class Json : public llvm::json::OStream {
public:
  using OStream::OStream;

  /// Text of the debuggee's need not be UTF-8. Empty text is null.
  void text(llvm::StringRef key, llvm::StringRef content);
  void textIfAny(llvm::StringRef key, llvm::StringRef content);
  void address(llvm::StringRef key, std::optional<Address> where);
  void texts(llvm::StringRef key, const std::vector<std::string> &list);

  /// An array with one object for each item.
  template <class Items, class Write>
  void objects(llvm::StringRef key, const Items &items, Write write) {
    attributeArray(key, [&] {
      for (const auto &item : items)
        object([&] { write(item); });
    });
  }

  void function(llvm::StringRef key, const Function &function);
  void values(llvm::StringRef key, const std::vector<Value> &values);
  void words(const std::vector<WordRegion> &regions);
  void signature(llvm::StringRef key, const Signature &signature);

private:
  void functionFields(const Function &function);
  void objectOf(llvm::StringRef key, const closure::Object &object);
  void valueFields(const Value &value);
  void closureFields(const Value &value);
  void scalar(const Scalar &scalar);
};

/// The schema's number, then the fields that `write` adds.
std::string jsonDocument(llvm::function_ref<void(Json &)> write);

} // namespace closure
