// What `emit` calls. The host includes this file after each reduction object, with:
//   OWN(name), VALUE   as for operation.cl
//   CHECKS_VALUE       whether VALUE is an integer that an emitted one may not fit
//   FITS(value), VALUE_CHECK   if so, that test and its code

#if CHECKS_VALUE
typedef long OWN(Emitted);
#else
typedef VALUE OWN(Emitted);
#endif

SCFREE_INLINE void OWN(emit_if)(ScfreeFailure* failure, bool wanted, OWN(Totals) * object, long key,
                                OWN(Emitted) value) {
  if (!wanted) return;
#if CHECKS_VALUE
  if (!FITS(value)) scfree_fail(failure, VALUE_CHECK, value, 0);
#endif
  OWN(emit)(object, key, value);
}
