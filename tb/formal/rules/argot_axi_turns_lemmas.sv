// What induction needs to know of an argot_axi_turns: each client's count is that of its entries in the
// FIFO of owners. A sum over a long queue is too hard for the solver, so each place keeps the count
// of client 1's entries up to and including its own.
module argot_axi_turns_lemmas #(
    parameter int Bursts = 2,
    localparam int Width = $clog2(Bursts)
) (
    input logic              clk_i,
    input logic              live_i,
    input logic [Bursts-1:0] words_i,
    input logic [ Width-1:0] write_i,
    input logic [ Width-1:0] read_i,
    input logic [   Width:0] fill_i,
    input logic              owner_i,
    input logic              valid_i,
    input logic              pop_i,
    input logic              new_owner_i,
    input logic [   Width:0] zeros_i,
    input logic [   Width:0] ones_i
);
  logic [Bursts-1:0] owners;  // oldest first
  logic [Width:0] up_to_q[Bursts];

  for (genvar i = 0; i < Bursts; i++) begin : g_entry
    assign owners[i] = words_i[Width'(read_i-valid_i+i)];

    always_ff @(posedge clk_i) begin
      if (i + pop_i >= fill_i) up_to_q[i] <= ones_i + new_owner_i - (pop_i && owner_i);
      else if (pop_i) up_to_q[i] <= up_to_q[(i+1)%Bursts] - owner_i;
    end

    argot_rule step (
        live_i && i < fill_i, up_to_q[i] == (i == 0 ? 0 : up_to_q[(i+Bursts-1)%Bursts]) + owners[i]
    );
    argot_rule range (live_i && i < fill_i, up_to_q[i] >= owners[0] && up_to_q[i] <= i + owners[0]);
  end

  argot_fifo_lemmas #(Bursts) fifo (.*);
  argot_rule head (live_i && valid_i, owner_i == owners[0]);
  argot_rule totals (
      live_i, zeros_i + ones_i + 0 == fill_i && ones_i == (fill_i == '0 ? '0 : up_to_q[Width'(fill_i-1)])
  );
endmodule
