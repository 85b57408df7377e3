/* Type-based alias analysis: what the front end's !tbaa tags rule out. */
#pragma once

#include "ir/metadata.h"

bool type_tags_may_alias(const Module *module, Metadata a, Metadata b);
/* Whether the tag says that the memory never changes. */
bool type_tag_is_constant(const Module *module, Metadata tag);
