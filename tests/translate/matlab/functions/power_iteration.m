function [x, value, back] = power_iteration(A, x, rounds)
% scfree: A(n, n), x(n, 1), split n
value = 0;
for it = 1:rounds
  y = A * x;
  value = x' * y;
  x = y / norm(y);
end
back = A' * x;
