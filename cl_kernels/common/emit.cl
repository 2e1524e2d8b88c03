// What `emit` calls. The host includes this file after each reduction object, with:
//   OWN(name), VALUE   as for operation.cl
//   CHECKS_VALUE       whether VALUE is an integer that an emitted one may not fit
//   FITS(value), VALUE_CHECK   if so, that test and its code

#if CHECKS_VALUE
typedef long OWN(Emitted);
#else
typedef VALUE OWN(Emitted);
#endif

SCFREE_INLINE void OWN(emit_if)(ScfreeChecks* checks, bool wanted, OWN(Totals) * object, long key,
                                OWN(Emitted) value) {
  if (!wanted) return;
#if CHECKS_VALUE
  scfree_check(checks, FITS(value), VALUE_CHECK, value);
#endif
  OWN(emit)(object, key, value);
}
