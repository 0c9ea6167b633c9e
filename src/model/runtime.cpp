#include "vmcore/model/runtime.hpp"

namespace vmcore {

const ObjectLinks& Runtime::links() const {
  throw InputError("unsupported_vm",
                   fmt::format("the references between objects cannot be followed in {}; the "
                               "commands that need no object graph work",
                               vm().name));
}

}  // namespace vmcore
