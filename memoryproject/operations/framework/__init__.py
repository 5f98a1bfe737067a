"""How an operation is declared, and how a call to it is read, admitted and answered."""
