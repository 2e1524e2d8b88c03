function [total, picked] = weighted_roots(x, keep, scale)
% scfree: x(n, 1), logical keep(n, 1), split n
if scale > 1
  x = x * scale;
elseif scale < 0
  error('scale:negative', 'the scale is %g', scale);
end
s = 0;
for power = 1:3
  s = s + sqrt(x) .^ power;
end
total = dot(s, (1:length(x))');
picked = x(keep);
