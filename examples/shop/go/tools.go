package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	hooks "github.com/goldtape/goldtape/hooks/go"
)

var (
	getProduct = hooks.Tool("get_product", readProduct)
	charge     = hooks.Tool("charge", takePayment)
	// The model never calls this, but it acts on the model's reply, so it needs a hook too.
	mailReply = hooks.Effect("mail_reply", sendMail)
)

type lookup struct {
	ProductID string `json:"product_id"`
}

type product struct {
	ID              string `json:"id"`
	Name            string `json:"name"`
	PriceCents      int    `json:"price_cents"`
	DiscountPercent int    `json:"discount_percent"`
}

type payment struct {
	ProductID string `json:"product_id"`
	Cents     int    `json:"cents"`
}

type receipt struct {
	ChargedCents int `json:"charged_cents"`
}

type mail struct {
	Text string `json:"text"`
}

func readProduct(_ context.Context, l lookup) (product, error) {
	text, err := os.ReadFile("products.json")
	if err != nil {
		return product{}, err
	}
	var products map[string]product
	if err := json.Unmarshal(text, &products); err != nil {
		return product{}, err
	}
	p, ok := products[l.ProductID]
	if !ok {
		return product{}, fmt.Errorf("no product %s", l.ProductID)
	}
	return p, nil
}

func takePayment(_ context.Context, p payment) (receipt, error) {
	return receipt{p.Cents}, writeLedger(map[string]any{"event": "charge", "product_id": p.ProductID, "cents": p.Cents})
}

func sendMail(_ context.Context, m mail) (any, error) {
	return nil, writeLedger(map[string]any{"event": "mail", "text": m.Text})
}

func writeLedger(entry map[string]any) error {
	ledger, err := os.OpenFile("ledger.jsonl", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(ledger).Encode(entry), ledger.Close())
}

func use(ctx context.Context, name, arguments string) ([]byte, error) {
	switch name {
	case "get_product":
		return invoke(ctx, getProduct, arguments)
	case "charge":
		return invoke(ctx, charge, arguments)
	}
	return nil, fmt.Errorf("no tool %s", name)
}

func invoke[In, Out any](ctx context.Context, tool func(context.Context, In) (Out, error), arguments string) ([]byte, error) {
	var in In
	if err := json.Unmarshal([]byte(arguments), &in); err != nil {
		return nil, err
	}
	out, err := tool(ctx, in)
	if err != nil {
		return nil, err
	}
	return json.Marshal(out)
}
