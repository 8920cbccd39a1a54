// What inline PTX is rewritten to. Each instruction is a template, so unused ones cost little.
#ifndef CROSSWAVE_PTX_H
#define CROSSWAVE_PTX_H

#include "ptx/bits.h"
#include "ptx/compare.h"
#include "ptx/convert.h"
#include "ptx/integer.h"
#include "ptx/matrix.h"
#include "ptx/mbarrier.h"
#include "ptx/memory.h"
#include "ptx/multiprocessors.h"
#include "ptx/real.h"
#include "ptx/threads.h"
#include "ptx/video.h"

namespace cw_ptx = crosswave::ptx;

#define CW_PTX_SPELL(words) #words
#define CW_PTX_TEXT(words) CW_PTX_SPELL(words)

// The assembler reports this, so code that is never used does not fail the build. The symbol keeps
// a statement that was inlined many times from being reported as often.
#define CW_PTX_REFUSE(id, reason) \
  CW_PTX_REFUSE_AS(".Lcw_refused_" #id "_" CW_PTX_TEXT(__LINE__), reason)
#define CW_PTX_REFUSE_AS(symbol, reason)                                     \
  __asm__ volatile(".ifndef " symbol "\n.set " symbol ", 1\n# " CW_PTX_TEXT( \
      __LINE__) " \"" __FILE__ "\"\n.error \"inline PTX: " reason "\"\n.endif")

#endif
