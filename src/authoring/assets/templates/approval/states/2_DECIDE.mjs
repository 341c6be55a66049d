// A script reads the answer, so that no model can take a refusal for an approval.
if (process.env.RAYMOND_INPUT === 'approve') console.log('<goto>3_APPLY</goto>');
else console.log('<result>REJECTED: nothing was changed.</result>');
