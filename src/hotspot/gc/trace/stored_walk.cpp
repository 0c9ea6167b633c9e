#include "hotspot/gc/trace/stored_walk.hpp"

#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {

void StoredWalk::advance_to(Address goal) {
  const ObjectDecoder& objects = vm_->objects();
  const bool may_have_copies = !is_compacting(vm_->pause());
  while (cursor_ < goal) {
    DecodedObject object = objects.decode(cursor_);
    Address copy = may_have_copies ? forwardee(object.mark) : Address();
    // The forwarding pointer may have replaced the class, and the collector borrows a length.
    if (const DecodedObject copied = objects.decode(copy); copied && vm_->is_in_heap(copy)) {
      if (!object || (copied.java_class == object.java_class && copied.bytes > object.bytes))
        object = copied;
    } else {
      copy = Address();
    }
    if (!object) return;
    if (passed_.size() == kKept) passed_.erase(passed_.begin());
    passed_.push_back({{cursor_, object.bytes, object.java_class->id}, object.length, copy});
    cursor_ += object.bytes;
  }
}

}  // namespace vmcore::hotspot
