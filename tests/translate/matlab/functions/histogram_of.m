function [counts, outside, logs, cleaned] = histogram_of(x, edges, bins)
% scfree: x(1, n), edges(1, 2), split n
inside = x >= edges(1) & x < edges(end);
place = floor((x(inside) - edges(1)) / (edges(2) - edges(1)) * bins) + 1;
counts = accumarray(place', 1, [bins, 1]);
outside = nnz(~inside);
logs = sum(log(x(x > 0)));
cleaned = x;
cleaned(isnan(x)) = 0;
cleaned(~inside) = mod(-cleaned(~inside), 0.3);
