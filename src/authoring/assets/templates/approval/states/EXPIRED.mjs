console.log('<result>EXPIRED: nobody answered, so nothing was changed.</result>');
